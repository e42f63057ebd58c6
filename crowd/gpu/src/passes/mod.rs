//! The pipelines, and the dispatches that make up each [`Pass`]. A shader's entry points say what they are `given`.

use ae3d_crowd::device::{
    BLOCK, PATCH_WORDS, Pass, SCAN_BLOCK, ScratchColumn, Store, TickConstants,
};
use ae3d_gpu::{Buffer, Commands, ComputePipeline, PipelineRegistry, Result, shader};

/// A pass whose work only the device has counted has a thread for so many slots, and takes the rest in strides.
const SLOTS_PER_LISTED: u32 = 16;

/// Declares the pipelines, each by its field and its entry point.
macro_rules! pipelines {
    ($($field:ident: $shader:expr,)*) => {
        /// Every pipeline.
        pub(crate) struct Passes {
            $($field: ComputePipeline,)*
        }

        impl Passes {
            pub fn new(registry: &mut PipelineRegistry) -> Result<Self> {
                Ok(Self { $($field: registry.compute($shader)?,)* })
            }
        }
    };
}

// The slowest to compile come first.
pipelines! {
    strike: shader!("strike.main"),
    behave: shader!("behave.main"),
    step_unlike: shader!("step.unlike"),
    step_alike: shader!("step.alike"),
    separate_unlike: shader!("separate.unlike"),
    separate_alike: shader!("separate.alike"),
    fly: shader!("fly.main"),
    pack: shader!("pack.main"),
    patch_tables: shader!("upload.patch_tables"),
    edit_rows: shader!("upload.edit_rows"),
    edit_velocities: shader!("upload.velocities"),
    search: shader!("search.main"),
    find_movers: shader!("sort.find_movers"),
    find_gaps: shader!("sort.find_gaps"),
    scan: shader!("sort.scan"),
    place_stayers: shader!("sort.place_stayers"),
    list_arrivals: shader!("sort.list_arrivals"),
    place_movers: shader!("sort.place_movers"),
    gather: shader!("sort.gather"),
    index_blocks: shader!("index.blocks_of_cells"),
    index_cells: shader!("index.cells"),
    index_ids: shader!("index.ids"),
    badges: shader!("survey.badges"),
    giants: shader!("survey.giants"),
    congestion: shader!("survey.congestion"),
    bounds: shader!("renewal.bounds"),
    clear_keys: shader!("renewal.clear_keys"),
    offer_keys: shader!("renewal.offer_keys"),
    seed: shader!("renewal.seed"),
    flood: shader!("renewal.flood"),
    report_transitions: shader!("report.transitions"),
    report_arrivals: shader!("report.arrivals"),
    report_rows: shader!("report.rows"),
}

/// The name under which a pass is timed: that of the job whose work it is.
pub(crate) fn job_of(pass: Pass) -> &'static str {
    match pass {
        Pass::PatchTables(_) | Pass::EditRows(_) | Pass::EditVelocities(_) => "tick/upload",
        Pass::IndexIds => "tick/mirror",
        Pass::Search { .. } => "tick/search",
        Pass::IndexCells | Pass::Sort(_) => "tick/sort",
        Pass::Survey | Pass::MeasureBounds | Pass::RenewPresence(_) => "tick/survey",
        Pass::CountCongestion => "tick/navigate",
        Pass::Separate => "tick/separate",
        Pass::Behave | Pass::ReportTransitions => "tick/behave",
        Pass::Strike => "tick/strike",
        Pass::Fly(_) => "tick/fly",
        Pass::Step | Pass::ReportArrivals | Pass::ReportRows(_) => "tick/step",
        Pass::Pack(_) => "frame/pack",
    }
}

/// What records one pass.
pub(crate) struct PassRecorder<'a> {
    pub passes: &'a Passes,
    pub commands: &'a mut Commands,
    pub constants: &'a TickConstants,
    pub stores: &'a [Buffer; Store::COUNT],
}

impl PassRecorder<'_> {
    pub fn record(&mut self, pass: Pass) {
        let Self { passes, constants, .. } = *self;
        let slots = constants.slots;
        let listed = slots / SLOTS_PER_LISTED + 1;
        let are_alike = constants.are_alike != 0;
        match pass {
            Pass::PatchTables(blocks) => {
                self.run(&passes.patch_tables, blocks * PATCH_WORDS as u32, [blocks, 0])
            }
            Pass::EditRows(rows) => self.run(&passes.edit_rows, rows, [rows, 0]),
            Pass::EditVelocities(count) => self.run(&passes.edit_velocities, count, [count, 0]),
            Pass::Search { queries, room } => self.run(&passes.search, queries, [queries, room]),
            Pass::IndexCells => self.index_cells(),
            Pass::IndexIds => {
                self.commands.barrier();
                self.commands.fill(&self.stores[Store::CellsById as usize], u32::MAX);
                self.run(&passes.index_ids, slots, [0; 2]);
            }
            Pass::Sort(old_slots) => self.sort(old_slots),
            Pass::Survey => self.survey(),
            Pass::MeasureBounds => self.run(&passes.bounds, listed, [0; 2]),
            Pass::RenewPresence(floods) => self.renew_presence(floods),
            Pass::Separate if are_alike => self.run(&passes.separate_alike, slots, [0; 2]),
            Pass::Separate => self.run(&passes.separate_unlike, slots, [0; 2]),
            Pass::Behave => self.run(&passes.behave, slots, [0; 2]),
            Pass::Strike => self.run(&passes.strike, listed, [0; 2]),
            Pass::Fly(flights) => self.run(&passes.fly, flights, [flights, 0]),
            Pass::CountCongestion => self.run(&passes.congestion, listed, [0; 2]),
            Pass::Step if are_alike => self.run(&passes.step_alike, slots, [0; 2]),
            Pass::Step => self.run(&passes.step_unlike, slots, [0; 2]),
            Pass::ReportTransitions => self.run(&passes.report_transitions, listed, [0; 2]),
            Pass::ReportArrivals => self.run(&passes.report_arrivals, listed, [0; 2]),
            Pass::ReportRows(rows) => self.run(&passes.report_rows, rows, [rows, 0]),
            Pass::Pack(first) => self.run(&passes.pack, slots, [first, 0]),
        }
    }

    /// Runs at least so many threads, after all that came before.
    fn run(&mut self, pipeline: &ComputePipeline, threads: u32, given: [u32; 2]) {
        self.commands.barrier();
        self.commands.push_constants(pipeline, given);
        self.commands.dispatch_linear(pipeline, threads.div_ceil(BLOCK));
    }

    fn zero(&mut self, column: ScratchColumn, words: u32) {
        let first = column as u64 * u64::from(self.constants.stride);
        let bytes = 4 * first..4 * (first + u64::from(words));
        self.commands.zero(&self.stores[Store::Scratch as usize].clone().slice(bytes));
    }

    /// Sums the totals of so many blocks.
    fn scan(&mut self, blocks: u32) {
        let groups = blocks.div_ceil(SCAN_BLOCK);
        self.run(&self.passes.scan, groups * BLOCK, [0, blocks]);
        self.run(&self.passes.scan, BLOCK, [blocks, groups]);
    }

    fn sort(&mut self, old_slots: u32) {
        let passes = self.passes;
        let blocks = old_slots / BLOCK + 1;
        let listed = old_slots / SLOTS_PER_LISTED + 1;
        // The sort's arrivals are the first column, and its totals the last.
        self.commands.barrier();
        self.zero(ScratchColumn::Push, old_slots + 1);
        self.zero(ScratchColumn::NewsWords, blocks);

        self.run(&passes.find_movers, old_slots, [old_slots, 0]);
        self.run(&passes.find_gaps, listed, [0; 2]);
        self.scan(blocks);
        self.run(&passes.place_stayers, old_slots + 1, [old_slots, blocks]);
        self.run(&passes.list_arrivals, listed, [0; 2]);
        self.run(&passes.place_movers, listed, [0; 2]);
        self.run(&passes.gather, self.constants.slots, [0; 2]);
        self.index_cells();
    }

    fn index_cells(&mut self) {
        let entries = self.constants.index_entries;
        self.run(&self.passes.index_blocks, entries / BLOCK + 2, [0; 2]);
        self.run(&self.passes.index_cells, entries + 1, [0; 2]);
    }

    fn survey(&mut self) {
        let slots = self.constants.slots;
        let blocks = slots / BLOCK + 1;
        self.run(&self.passes.badges, slots + 1, [blocks, 0]);
        if self.constants.has_giants != 0 {
            self.scan(blocks);
            self.run(&self.passes.giants, slots + 1, [blocks, 0]);
        }
    }

    fn renew_presence(&mut self, floods: u32) {
        let passes = self.passes;
        let [cells, quarries] = self.constants.next_presence();
        self.for_each_quarry(&passes.clear_keys, [cells, quarries], 0);
        self.run(&passes.offer_keys, self.constants.slots, [0; 2]);
        self.for_each_quarry(&passes.seed, [cells, quarries], floods);
        for left in (0..floods).rev() {
            self.for_each_quarry(&passes.flood, [cells, quarries], left);
        }
    }

    fn for_each_quarry(
        &mut self,
        pipeline: &ComputePipeline,
        [cells, quarries]: [u32; 2],
        floods: u32,
    ) {
        for quarry in 0..quarries {
            self.run(pipeline, cells, [quarry, floods]);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    #[ignore = "needs spirv-val"]
    fn every_shader_is_valid_spirv() {
        for shader in ae3d_gpu::all_shaders!() {
            shader.validate().unwrap();
        }
    }
}
