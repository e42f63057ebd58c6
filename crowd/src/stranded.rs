//! Who starts with no way to their goal, and where the way ends.

use ae3d_core::lanes::{Scalar, Words};
use serde::{Deserialize, Serialize};

use crate::columns::{FigureColumns, FigureLanes, flag};
use crate::context::PassContext;
use crate::id::{FigureId, GroupId};
use crate::navigation::Navigation;
use crate::route::ending;
use crate::spawn::{SourceState, route_alone};

/// The figures of one group that started with no route.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Stranded {
    pub count: usize,
    /// Where the way of the first of them ends, or that from one of the group's sources.
    pub dead_end: Option<[f32; 3]>,
}

/// For each group. `figures` have just started walking, and those with no route lose their flag here, so that
/// the first tick tells of them.
pub(crate) fn find(
    context: &PassContext,
    navigation: &Navigation,
    figures: &mut FigureColumns,
    sources: &[SourceState],
) -> Vec<Stranded> {
    // For each group, the count and the first slot.
    let mut tallies = vec![(0, usize::MAX); context.settings.groups.len()];
    let [.., tags, _, _, _, flags] = figures.slices_mut();
    for (slot, flags) in
        flags.iter_mut().enumerate().filter(|(_, flags)| **flags & flag::NO_ROUTE != 0)
    {
        *flags &= !flag::NO_ROUTE;
        let (count, first) = &mut tallies[GroupId::of_tag(tags[slot]).0];
        *count += 1;
        *first = slot.min(*first);
    }

    let dead_end = |figure: FigureLanes<Scalar>| {
        let word = route_alone(context, navigation, &figure).0.ending.first();
        let route = navigation.followed[context.groups.state_row(Scalar, &figure).first() as usize];
        let node = (word & ending::NODE) as usize;
        (word & ending::NO_ROUTE != 0)
            .then(|| navigation.routes.aim_of(&context.level, route as usize, node).into())
    };
    let of_group = |(group, (count, first)): (usize, (usize, usize))| {
        let own_sources = context
            .settings
            .sources
            .iter()
            .zip(sources)
            .filter(|(source, _)| source.group == group);
        let newcomers = own_sources
            .map(|(_, state)| FigureLanes::new(FigureId(0), GroupId(group), state.places[0], 0));
        let first = (count > 0).then(|| figures.figure(first));
        Stranded { count, dead_end: first.into_iter().chain(newcomers).find_map(dead_end) }
    };
    tallies.into_iter().enumerate().map(of_group).collect()
}
