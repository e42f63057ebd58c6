//! What each job does in place of its own pass while the figures are on a device.
//!
//! Most only record. The device begins once `separate` has, and so works while the host floods its routes. The host
//! waits for it in `step`, and before that only if blows fall.

use std::any::Any;
use std::sync::atomic::Ordering::Relaxed;

use ae3d_jobs::Pool;

use super::interface::{Counter, PAIR_COUNTERS, Pass, Result, Store};
use super::link::DeviceLink;
use crate::animation::ClipSampler;
use crate::fight::projectiles::FlightEnd;
use crate::presence::PresenceWork;
use crate::route::Routes;
use crate::sort::sort_on_host;
use crate::table_image::TableWriter;
use crate::{Crowd, CullView};

/// The device ranks the figures that arrive between two slots by comparing every pair. So with more strays than this,
/// which may all have been put in one empty place, the host sorts.
const MAX_STRAYS: usize = 1 << 14;

impl Crowd {
    /// Whether its passes run on a device.
    #[doc(hidden)]
    pub fn is_on_device(&self) -> bool {
        self.figures.device.is_some()
    }

    pub(super) fn with_link<T>(
        &self,
        work: impl FnOnce(&mut DeviceLink) -> Result<T>,
    ) -> Option<T> {
        self.figures.device.as_ref()?.lock().attempt(work)
    }

    /// The same, once the device has all that has changed. No other job has the crowd, so none waits for the lock
    /// while this one helps with its loops.
    pub(super) fn with_fresh_link<T>(
        &mut self,
        pool: &Pool,
        work: impl FnOnce(&mut DeviceLink, &Self) -> Result<T>,
    ) -> Option<T> {
        self.with_link(|link| {
            link.catch_up(pool, self)?;
            work(link, self)
        })
    }

    /// Notes that a pass has changed the figures.
    fn outdate_mirror(&mut self) {
        let host = self.figures.replace_host(None);
        if let Some(link) = &mut self.figures.device {
            link.get_mut().outdate(host);
        }
    }

    /// Fills the outboxes with what has happened so far in a tick.
    pub(crate) fn collect_events(&self) {
        self.with_link(|link| {
            if link.unreported.has_events() { link.collect(None, self) } else { Ok(()) }
        });
    }
}

pub(crate) fn sort(pool: &Pool, crowd: &mut Crowd) {
    if let Some(link) = &mut crowd.figures.device {
        let link = link.get_mut();
        link.demand.renew(std::mem::take(&mut crowd.figures.questions), link.has_lent_mirror);
        link.image.collect_garbage();
        link.attempt(|link| crowd.presence.send(&mut *link.device));
    }

    if crowd.figures.strays.len() > MAX_STRAYS {
        sort_on_host(pool, crowd.context.isa, &mut crowd.figures);
        crowd.with_link(|link| link.send_figures(&crowd.figures));
        return;
    }
    crowd.with_fresh_link(pool, |link, crowd| {
        link.clear(Counter::Movers, Counter::Movers)?;
        link.constants.slots = crowd.figures.count() as u32;
        link.run(Pass::Sort(crowd.figures.slots as u32))?;
        link.constants.sorted_slots = link.constants.slots;
        Ok(())
    });
    crowd.outdate_mirror();

    let figures = &mut crowd.figures;
    figures.slots = figures.count();
    figures.vacant.clear();
    figures.strays.clear();
    figures.mid_tick = true;
}

pub(crate) fn survey(pool: &Pool, crowd: &mut Crowd, work: PresenceWork) {
    crowd.with_fresh_link(pool, |link, crowd| {
        if work.measures {
            link.clear(Counter::LeastX, Counter::MostZ)?;
            link.run(Pass::MeasureBounds)?;
        }
        if work.seeds {
            let occupied = link.constants.presence.occupied as usize
                ..link.constants.congestion.counts as usize;
            link.device.clear(Store::Counters, occupied)?;
            link.run(Pass::RenewPresence(crowd.presence.pass_count()))?;
        }
        if crowd.context.are_alike() { Ok(()) } else { link.run(Pass::Survey) }
    });
}

/// Counts a band of the congestion, which the host hears of with the step. It cannot wait until then, since
/// `behave` changes figures' groups.
pub(crate) fn count_congestion(crowd: &Crowd, routes: &Routes) {
    crowd.with_link(|link| {
        let first = link.constants.congestion.counts;
        let Some(band) = routes.band(crowd.figures.ticks, first) else { return Ok(()) };
        let tiles = (band.end_row - band.first_row) * band.tiles.columns;
        let counts = first as usize..(first + tiles) as usize;
        link.constants.congestion = band;
        link.device.reserve(Store::Counters, counts.end.next_power_of_two())?;
        link.device.clear(Store::Counters, counts)?;
        link.run(Pass::CountCongestion)
    });
}

/// It reads nothing that a job can have changed since `survey`.
pub(crate) fn separate(crowd: &Crowd, sums_neighbours: bool) {
    crowd.with_link(|link| {
        let first = Counter::Pairs as usize;
        link.device.clear(Store::Counters, first..first + PAIR_COUNTERS as usize)?;
        if sums_neighbours {
            link.run(Pass::Separate)?;
        }
        link.device.submit()
    });
}

pub(crate) fn behave(pool: &Pool, crowd: &mut Crowd) {
    crowd.with_fresh_link(pool, |link, _| {
        link.clear(Counter::Transitions, Counter::Swings)?;
        link.unreported.transitions = true;
        link.run(Pass::Behave)
    });
    crowd.outdate_mirror();
}

/// It changes nothing, so it runs when its reports are next collected.
pub(crate) fn strike(pool: &Pool, crowd: &mut Crowd) {
    crowd.with_fresh_link(pool, |link, _| {
        link.unreported.swings = true;
        Ok(())
    });
}

/// The flights that end in this tick.
pub(crate) fn fly(pool: &Pool, crowd: &mut Crowd) -> Vec<FlightEnd> {
    let ends = crowd.with_fresh_link(pool, |link, crowd| {
        link.unreported.flights = crowd.projectiles.in_flight() > 0;
        if link.unreported.flights || link.unreported.swings {
            link.collect(Some(pool), crowd)?;
        }
        Ok(std::mem::take(&mut link.unreported.flight_ends))
    });
    ends.unwrap_or_default()
}

pub(crate) fn step(pool: &Pool, crowd: &mut Crowd) {
    crowd.with_fresh_link(pool, |link, crowd| {
        if link.unreported.swings {
            link.collect(Some(pool), crowd)?;
        }
        send_routes(pool, link, crowd)?;
        link.clear(Counter::Arrivals, Counter::Jumps)?;
        link.run(Pass::Step)?;

        // The doomed are buried once they have stepped.
        let doomed = crowd.casualties.doomed.iter().filter_map(|doom| link.rows.find(doom.id)?);
        link.unreported.rows.extend(doomed.map(|slot| slot as u32));
        link.unreported.arrivals = true;
        link.constants.mid_tick = 0;
        Ok(())
    });
    crowd.outdate_mirror();
    crowd.figures.mid_tick = false;
    crowd.with_link(|link| link.collect(Some(pool), crowd));
    // Unless blows fall, this is the first that the host hears of the transitions.
    crowd.casualties.take_doomed(&mut crowd.outboxes);

    let Crowd { figures, presence, navigation, pairs, .. } = crowd;
    let Some(link) = &mut figures.device else { return };
    link.get_mut().demand.forget_areas();
    link.get_mut().attempt(|link| {
        let constants = link.constants;
        let counters = link.device.finish()?.counters;
        link.jumps = counters[Counter::Jumps as usize];
        let tested = &counters[Counter::Pairs as usize..][..PAIR_COUNTERS as usize];
        pairs.store(tested.iter().copied().map(u64::from).sum(), Relaxed);
        let counts = &counters[constants.congestion.counts as usize..];
        navigation.get_mut().routes.take_counts(counts, figures.ticks);
        presence.take_counters(counters, &constants.presence, figures.ticks);
        presence.fetch(&mut *link.device, figures.ticks)
    });
}

/// Sends the routes as `navigate` has left them.
fn send_routes(pool: &Pool, link: &mut DeviceLink, crowd: &Crowd) -> Result<()> {
    let navigation = crowd.navigation.lock();
    let tables = &mut TableWriter { image: &mut link.image, pool };
    link.constants.routes = navigation.table(crowd.context.state_tables.states.len(), tables);
    link.send_tables()
}

/// The step has counted the jumps. If there are any, it brings both ticks for the host to find them in.
pub(crate) fn has_jumps(pool: &Pool, crowd: &mut Crowd) -> bool {
    if crowd.with_link(|link| Ok(link.jumps)).is_none_or(|jumps| jumps == 0) {
        return false;
    }
    let whole = crowd.with_fresh_link(pool, |link, crowd| link.fetch_whole(&crowd.figures));
    crowd.figures.replace_host(whole);
    true
}

impl Crowd {
    /// Has the device write a record for each of its [slots](Self::slots) to a buffer of its own, from `first` on, and
    /// waits for that. The record of a vacant slot is out of every view.
    #[doc(hidden)]
    pub fn pack_on_device(&mut self, pool: &Pool, view: &CullView, stream: &dyn Any, first: usize) {
        self.with_fresh_link(pool, |link, Self { context, figures, .. }| {
            let fraction = view.fraction.clamp(0.0, 1.0);
            link.constants.set_moment(ClipSampler::new(
                context,
                figures.ticks,
                fraction,
                view.frame_seconds,
            ));
            link.device.set_stream(stream)?;
            link.run(Pass::Pack(first as u32))?;
            let _waiting = pool.timeline().gpu_wait();
            link.device.finish().map(drop)
        });
    }

    /// Its figures, and those that have been removed since the last tick began.
    #[doc(hidden)]
    pub fn slots(&self) -> usize {
        self.figures.slots
    }
}
