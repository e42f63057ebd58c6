//! Moves a crowd to a device and back, between two ticks. Neither changes anything that a program can see.

use ae3d_core::column::AlignedColumn;
use ae3d_jobs::Pool;

use super::TickConstants;
use super::interface::{Device, DeviceError, PassSpan, Result, Store, Transfer};
use super::link::DeviceLink;
use crate::neighbours::NeighbourColumns;
use crate::presence::Presence;
use crate::{Crowd, Error};

/// About the memory that a crowd takes on a device.
#[derive(Clone, Copy, Debug)]
pub struct DeviceNeeds {
    /// In all.
    pub bytes: u64,
    /// Of its largest buffer.
    pub buffer_bytes: u64,
}

impl Crowd {
    /// What [`move_to_device`](Self::move_to_device) would take.
    #[doc(hidden)]
    pub fn device_needs(&self) -> DeviceNeeds {
        let capacity = self.capacity();
        let stores = TickConstants::new(&self.context, capacity).figure_stores();
        let presence = Presence::bytes(self.context.groups.quarry_count, capacity);
        let by_id = 3 * size_of::<u32>() as u64 * capacity as u64;
        let tables = self.navigation.lock().routes.table_bytes() + self.context.level.table_bytes();
        let sizes = stores.map(|(_, words)| (words * size_of::<u32>()) as u64).into_iter();
        let sizes = sizes.chain([presence, by_id, tables]);
        DeviceNeeds { bytes: sizes.clone().sum(), buffer_bytes: sizes.max().unwrap_or(0) }
    }

    /// Runs its passes on a device from now on.
    ///
    /// # Errors
    /// In the middle of a tick, or if the device fails. The crowd is then on the host, as it was.
    #[doc(hidden)]
    pub fn move_to_device(
        &mut self,
        pool: &Pool,
        device: Box<dyn Device>,
    ) -> std::result::Result<(), Error> {
        self.between_ticks()?;
        self.move_to_host(pool)?;
        self.presence.finish_flood(pool, &self.context);
        self.send_to(device)
    }

    fn send_to(&mut self, device: Box<dyn Device>) -> std::result::Result<(), Error> {
        let mut link = DeviceLink::new(device, TickConstants::new(&self.context, self.capacity()));
        self.send_all(&mut link).map_err(Error::Device)?;
        self.figures.device = Some(link.into());
        // New columns take no memory until they are used.
        self.neighbours =
            NeighbourColumns::new(self.capacity(), self.context.groups.has_targets).into();
        Ok(())
    }

    fn send_all(&mut self, link: &mut DeviceLink) -> Result<()> {
        link.send_figures(&self.figures)?;
        link.make_room_for_traffic(self.capacity())?;
        link.device.write(Store::Posts, 0, self.posts.words())?;
        self.presence.is_unsent = true;
        self.presence.send(&mut *link.device)?;
        link.device.finish().map(drop)
    }

    /// Runs its passes on the pool from now on.
    ///
    /// # Errors
    /// In the middle of a tick, or if the device has failed.
    #[doc(hidden)]
    pub fn move_to_host(&mut self, pool: &Pool) -> std::result::Result<(), Error> {
        self.leave_device(pool).map(drop)
    }

    /// Gives the device that it was on.
    fn leave_device(&mut self, pool: &Pool) -> std::result::Result<Option<Box<dyn Device>>, Error> {
        if !self.is_on_device() {
            return Ok(None);
        }
        self.between_ticks()?;
        let host = self.with_fresh_link(pool, |link, crowd| link.fetch_whole(&crowd.figures));
        let posts = self.fetch_posts();
        self.check_device()?;
        let (mut host, posts) = host.zip(posts).expect("the device has not failed");

        host.measure(pool, self.context.isa, &self.figures.vacant);
        self.figures.replace_host(Some(host));
        self.posts.set_words(&posts);
        Ok(self.figures.device.take().map(|link| link.into_inner().device))
    }

    /// The words of the posts, if a device has them.
    pub(crate) fn fetch_posts(&self) -> Option<AlignedColumn<u32>> {
        self.with_link(|link| {
            let mut posts = AlignedColumn::zeroed(2 * self.figures.ids);
            let words = 0..posts.len();
            link.device.reserve(Store::Posts, words.end)?;
            link.device.read(&mut [Transfer { store: Store::Posts, words, to: &mut posts }])?;
            Ok(posts)
        })
    }

    /// Does something that needs the whole of the figures on the host, and may move them in its memory.
    pub(crate) fn on_host(
        &mut self,
        work: impl FnOnce(&mut Self),
    ) -> std::result::Result<(), Error> {
        if !self.is_on_device() {
            work(self);
            return Ok(());
        }
        let pool = Pool::new(1).map_err(|error| Error::Device(DeviceError(error.to_string())))?;
        let device = self.leave_device(&pool)?.expect("it was on one");
        work(self);
        // A device with no room for more leaves the crowd on the host, which gives the same results.
        _ = self.send_to(device);
        Ok(())
    }

    /// Fails if its device has. The figures are then lost.
    #[doc(hidden)]
    pub fn check_device(&self) -> std::result::Result<(), Error> {
        let fault = self.figures.device.as_ref().and_then(|link| link.lock().fault.clone());
        fault.map_or(Ok(()), |fault| Err(Error::Device(fault)))
    }

    /// The times of its device's work since the last call.
    #[doc(hidden)]
    pub fn take_device_spans(&mut self) -> Vec<PassSpan> {
        self.with_link(|link| Ok(link.device.take_spans())).unwrap_or_default()
    }
}
