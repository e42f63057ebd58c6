//! Declares jobs, and derives the edges between them.

use std::any::Any;

use super::dependencies::DependencyGraph;
use super::index::{JobIndex, PerJob};
use super::job::{Condition, IntoJob, Job, ResourceAccess};
use super::outline::short_type_name;
use super::{Edge, Graph, JobFunctions, JobOutline, Outline};
use crate::Error;

/// A job as it has been declared so far, with its explicit edges still as names.
struct JobDeclaration {
    name: String,
    work: JobFunctions,
    after: Vec<String>,
    before: Vec<String>,
    on_main_thread: bool,
    /// Its name if another job has `name`.
    second_name: Option<String>,
}

impl JobDeclaration {
    /// What this job borrows that keeps it from running beside `other`.
    fn conflicts(&self, other: &Self) -> impl Iterator<Item = ResourceAccess> {
        self.work.access().filter(|&mine| other.work.access().any(|it| it.conflicts_with(mine)))
    }
}

/// The declaration of a [`Graph`].
///
/// [`job`](Self::job), [`edit`](Self::edit) and [`replace`](Self::replace) each choose a job, and
/// the calls that follow describe it. Mistakes are reported by [`build`](Self::build).
///
/// ```
/// # use ae3d_jobs::Graph;
/// struct Paused(bool);
/// let engine = Graph::builder("tick").job("steer", || {}).job("step", || {});
/// let game = engine
///     .replace("steer", |_: &Paused| {})
///     .job("wind", || {})
///     .before("step")
///     .edit("step")
///     .run_if(|paused: &Paused| !paused.0)
///     .build()?;
/// # Ok::<(), ae3d_jobs::Error>(())
/// ```
#[must_use]
pub struct GraphBuilder {
    name: String,
    jobs: PerJob<JobDeclaration>,
    chosen: Option<JobIndex>,
    first_mistake: Option<Error>,
}

impl GraphBuilder {
    pub(super) fn new(name: String) -> Self {
        Self { name, jobs: Vec::new().into(), chosen: None, first_mistake: None }
    }

    /// Adds a job. It runs after each earlier job that writes what it borrows or borrows what it
    /// writes, unless [`Self::after`] or [`Self::before`] says otherwise.
    pub fn job<S>(self, name: impl Into<String>, function: impl IntoJob<S>) -> Self {
        self.add(name.into(), function.into_job())
    }

    /// Chooses a job that has been added, in order to describe it further.
    pub fn edit(mut self, name: &str) -> Self {
        match self.find(name) {
            Ok(index) => self.chosen = Some(index),
            Err(unknown) => _ = self.first_mistake.get_or_insert(unknown),
        }
        self
    }

    /// Gives a job another function. It keeps its place in the order of declaration, its explicit
    /// edges, its conditions and its thread. Its other edges follow from the new signature.
    pub fn replace<S>(self, name: &str, function: impl IntoJob<S>) -> Self {
        self.edit(name).describe("replace", |job| job.work.job = function.into_job())
    }

    /// Makes the chosen job wait for the one named, which may be added later.
    pub fn after(self, name: impl Into<String>) -> Self {
        self.describe("after", |job| job.after.push(name.into()))
    }

    /// Makes the job named, which may be added later, wait for the chosen one.
    pub fn before(self, name: impl Into<String>) -> Self {
        self.describe("before", |job| job.before.push(name.into()))
    }

    /// Keeps the chosen job on the thread that calls [`Graph::run`].
    pub fn on_main_thread(self) -> Self {
        self.describe("on_main_thread", |job| job.on_main_thread = true)
    }

    /// Has the chosen job give up its name to any other job that has it, and be `PREFIX_NAME`. So a library can gain
    /// a job whose name some program already uses.
    pub fn yields_name(self, prefix: &str) -> Self {
        self.describe("yields_name", |job| job.second_name = Some(format!("{prefix}_{}", job.name)))
    }

    /// Skips the chosen job in each run in which `test` is false when its turn comes. The jobs after
    /// it still run, in the same order. The test counts as a read of `T`, and a job may have several.
    pub fn run_if<T: Any + Send + Sync>(
        self,
        test: impl FnMut(&T) -> bool + Send + 'static,
    ) -> Self {
        self.describe("run_if", |job| job.work.conditions.push(Condition::of(test)))
    }

    /// Checks the declaration and derives its edges.
    pub fn build(mut self) -> Result<Graph, Error> {
        if let Some(mistake) = self.first_mistake.take() {
            return Err(mistake);
        }
        self.yield_names()?;
        self.check_jobs()?;

        let mut dependencies = DependencyGraph::new(self.jobs.len());
        self.add_explicit_edges(&mut dependencies)?;
        self.add_inferred_edges(&mut dependencies);
        let outline = self.outline(&dependencies);
        Ok(Graph::new(outline, dependencies, self.jobs.into_iter().map(|job| job.work)))
    }

    fn add(mut self, name: String, job: Job) -> Self {
        let work = JobFunctions { job, conditions: Vec::new() };
        let index = self.jobs.push(JobDeclaration {
            name,
            work,
            after: vec![],
            before: vec![],
            on_main_thread: false,
            second_name: None,
        });
        self.chosen = Some(index);
        self
    }

    fn describe(mut self, call: &'static str, change: impl FnOnce(&mut JobDeclaration)) -> Self {
        match self.chosen {
            Some(index) => change(&mut self.jobs[index]),
            None => _ = self.first_mistake.get_or_insert(Error::NothingToDescribe(call)),
        }
        self
    }

    fn find(&self, name: &str) -> Result<JobIndex, Error> {
        let named = self.jobs.indices().filter(|&index| self.jobs[index].name == name);
        let owner = named.min_by_key(|&index| self.jobs[index].second_name.is_some());
        owner.ok_or_else(|| Error::UnknownJob(name.to_owned()))
    }

    fn yield_names(&mut self) -> Result<(), Error> {
        for index in (0..self.jobs.len()).map(JobIndex) {
            if let Some(second) = self.jobs[index].second_name.clone()
                && self.find(&self.jobs[index].name)? != index
            {
                self.jobs[index].name = second;
            }
        }
        Ok(())
    }

    fn check_jobs(&self) -> Result<(), Error> {
        if self.jobs.len() > Graph::MAX_JOBS {
            return Err(Error::TooManyJobs(self.jobs.len()));
        }
        for (index, JobDeclaration { name, work, .. }) in self.jobs.indices().zip(self.jobs.iter())
        {
            if self.find(name)? != index {
                return Err(Error::DuplicateJob(name.clone()));
            }
            for (position, access) in work.job.access.iter().enumerate() {
                // The pool is always borrowed by the run itself.
                if (access.writes && access.is_pool())
                    || work.job.access[..position].iter().any(|other| other.conflicts_with(*access))
                {
                    return Err(Error::Aliased { job: name.clone(), resource: access.name });
                }
            }
        }
        Ok(())
    }

    fn add_explicit_edges(&self, dependencies: &mut DependencyGraph) -> Result<(), Error> {
        let mut link = |first, second| {
            if dependencies.reaches(second, first) {
                let cycle = dependencies.path(second, first).chain([second]);
                return Err(Error::Cycle(cycle.map(|job| self.jobs[job].name.clone()).collect()));
            }
            dependencies.link(first, second);
            Ok(())
        };
        for (index, job) in self.jobs.indices().zip(self.jobs.iter()) {
            job.after.iter().try_for_each(|name| link(self.find(name)?, index))?;
            job.before.iter().try_for_each(|name| link(index, self.find(name)?))?;
        }
        Ok(())
    }

    /// Orders each conflicting pair that is not ordered yet, which cannot close a cycle. Nearer
    /// pairs go first, so that an edge which others imply is left out.
    fn add_inferred_edges(&self, dependencies: &mut DependencyGraph) {
        for (second, later) in self.jobs.indices().zip(self.jobs.iter()) {
            for first in (0..second.0).rev().map(JobIndex) {
                let ordered =
                    dependencies.reaches(first, second) || dependencies.reaches(second, first);
                if !ordered && later.conflicts(&self.jobs[first]).next().is_some() {
                    dependencies.link(first, second);
                }
            }
        }
    }

    fn outline(&self, dependencies: &DependencyGraph) -> Outline {
        let job = |job: &JobDeclaration| JobOutline {
            name: job.name.clone(),
            on_main_thread: job.on_main_thread,
        };
        let edge = |from: JobIndex, to: JobIndex| {
            let conflicts = self.jobs[to].conflicts(&self.jobs[from]);
            let mut resources: Vec<String> = conflicts.map(|it| short_type_name(it.name)).collect();
            resources.sort();
            resources.dedup();
            Edge { from: from.0, to: to.0, resources }
        };
        let edges = self
            .jobs
            .indices()
            .flat_map(|from| dependencies.successors[from].iter().map(move |&to| edge(from, to)));
        let jobs = self.jobs.iter().map(job).collect();
        Outline { name: self.name.clone(), jobs, edges: edges.collect() }
    }
}
