//! Keeps what is slow to make, in files that are checked against their sources.
//!
//! An entry is the eight bytes of [`MAGIC`], the hash of all that follows, and then its key, the
//! fingerprint of this code, the files that it was made from with their hashes, and its value. Any
//! difference from what is expected is a miss.

mod folder;
pub mod stored;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ae3d_jobs::Pool;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use self::folder::CacheFolder;
use crate::import::{Dependency, ImportContext};
use crate::input::{InputLog, absolute};
use crate::pack::{PackReader, PackWriter};
use crate::{
    DataError, Fault, Figure, FigureOptions, HeightImage, Loaded, Mesh, Model, PartFilter, Progress,
};

/// The last two bytes are the version of the entry's layout.
const MAGIC: [u8; 8] = *b"ae3dca02";
const HEADER_BYTES: usize = MAGIC.len() + size_of::<u128>();
pub(crate) const FINGERPRINT: &str = env!("SOURCE_FINGERPRINT");

/// A function that spells a file's path in a key: in full for the folder, and relative to the scene
/// for a pack.
pub(crate) type PathNaming<'a> = &'a dyn Fn(&Path) -> PathBuf;

/// A folder of figures, meshes and impostors that have been made before, or no folder at all.
///
/// Sources are compared by content, so an entry is never stale. A damaged entry is a miss, and a
/// folder that cannot be written is no error. Processes may share a folder. Entries are written in
/// the background, and dropping the last clone waits for them.
#[derive(Clone, Debug, Default)]
pub struct Cache {
    folder: Option<Arc<CacheFolder>>,
    pack: Option<PackAccess>,
    log: Option<InputLog>,
}

/// A pack that stands in front of the cache, or that is being filled through it.
#[derive(Clone, Debug)]
pub(crate) enum PackAccess {
    Read(Arc<PackReader>),
    Write(Arc<PackWriter>),
}

impl Cache {
    /// A cache that keeps nothing.
    pub fn off() -> Self {
        Self::default()
    }

    /// A cache in a folder, which is made when it is first written to.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(Arc::new(CacheFolder::new(folder.into()))), ..Self::off() }
    }

    /// This cache, asked only for what a pack lacks.
    #[doc(hidden)]
    pub fn behind_pack(&self, pack: Arc<PackReader>) -> Self {
        Self { pack: Some(PackAccess::Read(pack)), ..self.clone() }
    }

    /// A cache that makes everything afresh, and keeps it for a pack.
    #[doc(hidden)]
    pub fn filling_pack(pack: Arc<PackWriter>) -> Self {
        Self { pack: Some(PackAccess::Write(pack)), ..Self::off() }
    }

    /// This cache, noting in `log` each file that an asset is made from, whether or not it had the asset.
    #[doc(hidden)]
    pub fn logging(&self, log: &InputLog) -> Self {
        Self { log: Some(log.clone()), ..self.clone() }
    }

    /// [`Figure::load`] for a path and [`Figure::zombie`] for none, through the cache.
    pub fn figure(
        &self,
        path: Option<&Path>,
        options: &FigureOptions,
        pool: &Pool,
    ) -> Result<Figure, DataError> {
        let key = |name: PathNaming| match path {
            Some(path) if Figure::built_in_name(path).is_some() => {
                format!("{path:?} {} {:?}", ae3d_figures::FINGERPRINT, options.with_files(name))
            }
            Some(path) => format!("figure {:?} {:?}", name(path), options.with_files(name)),
            None => format!("zombie {} {:?}", ae3d_figures::FINGERPRINT, options.with_files(name)),
        };
        self.get_or_make(key, pool, |import| match path {
            Some(path) => Figure::import(path, options, import),
            None => Figure::zombie(options, pool),
        })
    }

    /// [`Mesh::load`], through the cache.
    #[doc(hidden)]
    pub fn mesh(&self, path: &Path, pool: &Pool) -> Result<Loaded<Mesh>, DataError> {
        let key = |name: PathNaming| format!("mesh {:?}", name(path));
        self.get_or_make(key, pool, |import| Mesh::import(path, import))
    }

    /// [`Mesh::load`] and then [`Model::build`], through the cache.
    #[doc(hidden)]
    pub fn model(&self, path: &Path, pool: &Pool) -> Result<Loaded<Model>, DataError> {
        let whole = self.model_parts(path, &PartFilter::default(), &Progress::default(), pool)?;
        whole.ok_or_else(|| Fault::empty().in_file(path))
    }

    /// The same for some of a model's parts. It gives nothing if the filter leaves none.
    #[doc(hidden)]
    pub fn model_parts(
        &self,
        path: &Path,
        parts: &PartFilter,
        progress: &Progress,
        pool: &Pool,
    ) -> Result<Option<Loaded<Model>>, DataError> {
        let key = |name: PathNaming| format!("model {:?} {parts:?}", name(path));
        self.get_or_make(key, pool, |import| {
            let Loaded { value: mut mesh, warnings } = Mesh::import(path, import)?;
            if *parts != PartFilter::default() {
                parts.apply(&mut mesh, &path.display().to_string())?;
            }
            if mesh.parts.is_empty() {
                return Ok(None);
            }
            Model::require_memory(&mesh).map_err(|fault| fault.in_file(path))?;
            Ok(Some(Loaded { value: Model::build_with_progress(mesh, progress, pool), warnings }))
        })
    }

    /// A grey PNG. An entry would be larger and no quicker to read, so only the pack and the log take part.
    #[doc(hidden)]
    pub fn height_image(&self, path: &Path, pool: &Pool) -> Result<HeightImage, DataError> {
        HeightImage::import(path, &mut self.import_context(pool))
            .map_err(|fault| fault.in_file(path))
    }

    /// An asset that is made from `source`, and from nothing else that `recipe` does not spell out.
    #[doc(hidden)]
    pub fn derived<T: Serialize + DeserializeOwned, E>(
        &self,
        recipe: &str,
        source: &impl Serialize,
        pool: &Pool,
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        if self.folder.is_none() && self.pack.is_none() {
            return make();
        }
        let key = derived_key(recipe, source);
        self.get_or_make(|_| key.clone(), pool, |_| make())
    }

    /// The folder's entry for an asset that is made as for [`Self::derived`], but later or elsewhere. There is
    /// none without a folder.
    #[doc(hidden)]
    pub fn entry(&self, recipe: &str, source: &impl Serialize) -> Option<CacheEntry> {
        let folder = self.folder.clone()?;
        Some(CacheEntry { folder, key: derived_key(recipe, source) })
    }

    /// An asset that a pack keeps, but that is too quickly made, in too many forms, for the folder to.
    #[doc(hidden)]
    pub fn packed<T>(&self, recipe: &str, make: impl FnOnce() -> T) -> T
    where
        T: Serialize + DeserializeOwned,
    {
        match &self.pack {
            None => make(),
            Some(PackAccess::Read(pack)) => pack.baked(recipe).unwrap_or_else(make),
            Some(PackAccess::Write(pack)) => {
                let asset = make();
                pack.add_baked(recipe, &asset);
                asset
            }
        }
    }

    fn import_context<'a>(&'a self, pool: &'a Pool) -> ImportContext<'a> {
        let mut import = ImportContext::new(pool);
        import.pack = self.pack.as_ref();
        import.log = self.log.as_ref();
        import
    }

    fn get_or_make<T: Serialize + DeserializeOwned, E>(
        &self,
        key: impl Fn(PathNaming) -> String,
        pool: &Pool,
        make: impl FnOnce(&mut ImportContext) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut import = self.import_context(pool);
        match &self.pack {
            None => {}
            Some(PackAccess::Read(pack)) => match pack.baked(&key(&|path| pack.name(path))) {
                Some(asset) => return Ok(asset),
                None => pack.note_miss(),
            },
            Some(PackAccess::Write(pack)) => {
                let asset = make(&mut import)?;
                pack.add_baked(&key(&|path| pack.name(path)), &asset);
                return Ok(asset);
            }
        }

        let Some(folder) = &self.folder else { return make(&mut import) };
        let key = key(&absolute);
        let name = xxh3_128(key.as_bytes());
        let log = self.log.as_ref();
        if let Some(asset) = folder.read(name).and_then(|entry| decode(&entry, &key, log)) {
            return Ok(asset);
        }
        import.dependencies = Some(Vec::new());
        let asset = make(&mut import)?;
        if let Some(entry) = encode(&key, &import.dependencies.unwrap_or_default(), &asset) {
            folder.write(name, entry);
        }
        Ok(asset)
    }
}

/// The place of one asset in a cache's folder.
#[derive(Debug)]
pub struct CacheEntry {
    folder: Arc<CacheFolder>,
    key: String,
}

impl CacheEntry {
    /// The asset, if it is there and sound.
    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        decode(&self.folder.read(xxh3_128(self.key.as_bytes()))?, &self.key, None)
    }

    /// Stores the asset, or replaces it.
    pub fn write(&self, asset: &impl Serialize) {
        if let Some(entry) = encode(&self.key, &[], asset) {
            self.folder.write(xxh3_128(self.key.as_bytes()), entry);
        }
    }
}

fn derived_key(recipe: &str, source: &impl Serialize) -> String {
    let hasher = std::io::BufWriter::new(Xxh3Default::new());
    let hasher = postcard::to_io(source, hasher).ok().and_then(|it| it.into_inner().ok());
    let hash = hasher.expect("an asset can be serialised").digest128();
    format!("{recipe} {hash:032x}")
}

fn decode<T: DeserializeOwned>(entry: &[u8], key: &str, log: Option<&InputLog>) -> Option<T> {
    let (hash, body) = entry.strip_prefix(&MAGIC)?.split_first_chunk()?;
    if u128::from_le_bytes(*hash) != xxh3_128(body) {
        return None;
    }
    let (label, rest): ((&str, &str), _) = postcard::take_from_bytes(body).ok()?;
    if label != (key, FINGERPRINT) {
        return None;
    }
    let (dependencies, asset): (Vec<Dependency>, _) = postcard::take_from_bytes(rest).ok()?;
    for dependency in &dependencies {
        if let Some(log) = log {
            log.note_request(&dependency.request);
        }
        if !dependency.is_current() {
            return None;
        }
    }
    postcard::from_bytes(asset).ok()
}

fn encode(key: &str, dependencies: &[Dependency], asset: &impl Serialize) -> Option<Vec<u8>> {
    let mut entry =
        stored::encode(vec![0; HEADER_BYTES], &(key, FINGERPRINT, dependencies, asset))?;
    let (header, body) = entry.split_at_mut(HEADER_BYTES);
    header.copy_from_slice(&[&MAGIC[..], &xxh3_128(body).to_le_bytes()].concat());
    Some(entry)
}
