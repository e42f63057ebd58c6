//! Hold a castle against 100,000 until nightfall. The panel lists the keys.

mod camera;
mod castle;
mod command;
mod interface;
mod rules;

use std::process::ExitCode;

use ae3d::{App, Error, Key, Scene};

fn main() -> Result<ExitCode, Error> {
    let scene = Scene::parse(include_str!("siege.toml"))?.with_mesh("castle", castle::mesh()?);
    let app = App::new("siege")
        .scene(scene)
        .without_controls()
        .claim_keys([Key::Escape])
        .saved_resource("siege", rules::Siege::default())
        .saved_resource("view", camera::View::default())
        .saved_resource("selection", command::Selection::default())
        .resource(interface::Message::default())
        .start_graph(|graph| graph.job("muster", rules::muster).job("raise", castle::raise_banner))
        .tick_graph(|graph| graph.job("besiege", rules::besiege).job("judge", rules::judge))
        .frame_graph(|graph| {
            graph
                .job("day", rules::pass_the_day)
                .job("steer", camera::steer)
                .job("select", command::select)
                .job("command", command::command)
                .job("keys", interface::keys)
                .job("panel", interface::panel)
        });
    Ok(app.main())
}
