//! What every importer shares: reading files, and warnings.

mod channels;
mod specular_glossiness;
mod textures;

use std::fmt::Display;
use std::path::Path;

use ae3d_jobs::Pool;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

pub(crate) use self::channels::ChannelPacker;
pub(crate) use self::specular_glossiness::SpecularGlossiness;
use crate::Fault;
use crate::cache::PackAccess;
use crate::input::{FileRequest, InputLog, absolute};

/// A generated file can have the same fault a million times, under different names.
const MOST_WARNINGS: usize = 100;

/// The state of one load, of a model and of the files that it names.
pub(crate) struct ImportContext<'a> {
    pub(crate) pool: &'a Pool,
    /// What was ignored or guessed, each said once.
    pub(crate) warnings: Vec<String>,
    /// Every file that was named, where a cache has to know.
    pub(crate) dependencies: Option<Vec<Dependency>>,
    /// A pack that files come from, or go to.
    pub(crate) pack: Option<&'a PackAccess>,
    pub(crate) log: Option<&'a InputLog>,
    texels: usize,
}

/// A file that a load came across, and what it was then.
#[derive(Serialize, Deserialize)]
pub(crate) struct Dependency {
    pub(crate) request: FileRequest,
    state: DependencyState,
}

#[derive(Serialize, Deserialize)]
enum DependencyState {
    /// The hash of its bytes, or nothing if it could not be read.
    Read(Option<u128>),
    /// The model names it, but nothing was made of it.
    Unused,
}

impl Dependency {
    /// Whether a load would make the same of it now.
    pub(crate) fn is_current(&self) -> bool {
        match self.state {
            DependencyState::Read(hash) => self.request.hash() == hash,
            DependencyState::Unused => true,
        }
    }
}

/// Bytes that a model refers to, which have yet to prove that they are what it says.
pub(crate) struct Resource {
    pub(crate) bytes: Vec<u8>,
    /// The file that they are, unless the model holds them itself.
    file: Option<FileRequest>,
}

impl Resource {
    pub(crate) fn embedded(bytes: Vec<u8>) -> Self {
        Self { bytes, file: None }
    }
}

impl<'a> ImportContext<'a> {
    pub(crate) fn new(pool: &'a Pool) -> Self {
        Self { pool, warnings: Vec::new(), dependencies: None, pack: None, log: None, texels: 0 }
    }

    pub(crate) fn warn(&mut self, path: &Path, warning: impl Display) {
        // A pack keeps the warnings, and must not keep the user's folders with them.
        let warning = match self.pack {
            Some(PackAccess::Write(pack)) => format!("{}: {warning}", pack.name(path).display()),
            _ => format!("{}: {warning}", path.display()),
        };
        if self.warnings.len() < MOST_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// The bytes of a file that the user named. The load fails unless it is a model.
    pub(crate) fn read(&mut self, model: &Path) -> Result<Vec<u8>, Fault> {
        let resource = self.fetch(FileRequest::named(model))?;
        self.accept(&resource, resource.bytes.len());
        Ok(resource.bytes)
    }

    /// What `decode` makes of a file that the user named. No pack holds one that it refuses.
    pub(crate) fn read_as<T>(
        &mut self,
        path: &Path,
        decode: impl FnOnce(&[u8]) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let resource = self.fetch(FileRequest::named(path))?;
        let decoded = decode(&resource.bytes)?;
        self.accept(&resource, resource.bytes.len());
        Ok(decoded)
    }

    /// A file that `model` refers to. No pack holds it until it is [accepted](Self::accept).
    pub(crate) fn read_companion(&mut self, model: &Path, name: &str) -> Result<Resource, Fault> {
        self.fetch(FileRequest::companion(model, name))
    }

    /// Says that the first bytes of a resource have been read as what they were named as.
    pub(crate) fn accept(&self, resource: &Resource, length: usize) {
        if let (Some(PackAccess::Write(pack)), Some(file)) = (self.pack, &resource.file) {
            pack.add_source(file, &resource.bytes[..length]);
        }
    }

    /// Notes a file that `model` names, whether or not it is read, so that no output replaces it.
    pub(crate) fn mention(&mut self, model: &Path, name: &str) {
        let request = FileRequest::companion(model, name);
        if let Some(log) = self.log {
            log.note_request(&request);
        }
        self.depend_on(&request, || DependencyState::Unused);
    }

    fn fetch(&mut self, request: FileRequest) -> Result<Resource, Fault> {
        let bytes = self.read_from_pack_or_disk(&request);
        self.depend_on(&request, || DependencyState::Read(bytes.as_deref().ok().map(xxh3_128)));
        let bytes = bytes?;
        if bytes.starts_with(b"version https://git-lfs") {
            let file = request.companion.as_deref().unwrap_or("it");
            let problem = format_args!("{file} is a Git LFS pointer");
            return Err(Fault::unsupported(problem, "fetch the file itself with `git lfs pull`"));
        }
        Ok(Resource { bytes, file: Some(request) })
    }

    fn read_from_pack_or_disk(&self, request: &FileRequest) -> Result<Vec<u8>, Fault> {
        if let Some(PackAccess::Read(pack)) = self.pack
            && let Some(bytes) = pack.source(request)?
        {
            return Ok(bytes);
        }
        if let Some(log) = self.log {
            log.note_request(request);
        }
        request.read()
    }

    fn depend_on(&mut self, request: &FileRequest, state: impl FnOnce() -> DependencyState) {
        if let Some(dependencies) = &mut self.dependencies {
            let request = FileRequest { model: absolute(&request.model), ..request.clone() };
            dependencies.push(Dependency { request, state: state() });
        }
    }
}
