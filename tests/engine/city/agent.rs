//! The agent channel of a run that the test starts itself, on a port that the system picks.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use super::*;

pub(super) struct Client(BufReader<TcpStream>);

impl Client {
    pub fn new(address: &str) -> Self {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(180))).unwrap();
        Self(BufReader::new(stream))
    }

    /// None if the connection is dropped.
    fn send(&mut self, line: impl AsRef<[u8]>) -> Option<Value> {
        let mut reply = String::new();
        self.0.get_mut().write_all(&[line.as_ref(), b"\n"].concat()).ok()?;
        match self.0.read_line(&mut reply) {
            Err(error) if error.kind() != std::io::ErrorKind::ConnectionReset => panic!("{error}"),
            _ => serde_json::from_str(&reply).ok(),
        }
    }

    #[track_caller]
    pub fn ask(&mut self, request: Value) -> Value {
        let reply = self.send(request.to_string()).unwrap();
        assert_eq!(reply["ok"], true, "{reply}");
        reply["result"].clone()
    }

    pub fn stats(&mut self) -> Value {
        self.ask(json!({ "op": "frame.stats" }))
    }
}

/// A run, and the address of its channel.
pub(super) fn start(mut program: Command) -> (Running, String) {
    program.envs([("AE3D_AGENT", "0"), ("AE3D_FRAMES", "0"), ("AE3D_PERF", "0")]);
    let mut city = Running(program.stderr(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(city.0.stderr.take().unwrap()).lines().map_while(Result::ok);
    let address = lines.next().unwrap().rsplit(' ').next().unwrap().to_owned();
    std::thread::spawn(move || lines.for_each(|line| eprintln!("{line}")));
    (city, address)
}

#[test]
fn a_client_pauses_steps_aims_and_strikes() {
    let desk = Desk::new();
    let (mut city, address) = start(desk.city(&format!("{SIMULATE} field")));
    assert!(address.starts_with("127.0.0.1:"), "{address}");
    let mut client = Client::new(&address);
    let tick = client.ask(json!({ "op": "pause" }))["tick"].as_u64().unwrap();
    let before = client.stats();
    assert!(
        before["tick"] == tick
            && before["crowd"]["figures"] == 200
            && before["perf"]["backend"] == "none",
        "{before}"
    );
    assert_eq!(before["crowd"]["hash"], client.stats()["crowd"]["hash"].as_str().unwrap());

    client.ask(json!({ "op": "camera.set", "eye": [0, 1, 9], "target": [0, 1, 0] }));
    assert_eq!(client.ask(json!({ "op": "camera.get" }))["eye"], json!([0.0, 1.0, 9.0]));
    client.ask(json!({ "op": "strike", "figure": 7, "velocity": [4, 1, 0] }));
    client.ask(json!({ "op": "shoot", "pixel": [640, 360], "speed": 5 }));
    assert_eq!(client.ask(json!({ "op": "step", "ticks": 3 }))["tick"], tick + 3);
    assert_eq!(client.stats()["physics"]["ragdolls"], 2);

    for (request, words) in [
        (r#"{"id": "a", "op": "dance"}"#, &["dance", "frame.stats"][..]),
        (r#"{"id": "a", "op": "strike", "figure": 7, "velocity": [1, 0, 0]}"#, &["no figure 7"]),
        (r#"{"id": "a", "op": "step", "ticks": 99999}"#, &["ticks", "600"]),
        (r#"{"id": "a", "op": "pause", "file": "x"}"#, &["file"]),
        (r#"{"id": "a", "op": "camera.set", "eye": [1e300, 0, 0], "target": [0, 0, 0]}"#, &["eye"]),
    ] {
        let reply = client.send(request).unwrap();
        assert!(reply["ok"] == false && reply["id"] == "a", "{reply}");
        assert_mentions(reply["error"].as_str().unwrap(), words);
    }
    let taken =
        desk.refusal(1, SIMULATE, &format!("--agent {}", address.rsplit(':').next().unwrap()));
    assert_mentions(&taken, &["AE3D_AGENT", "cannot listen"]);
    client.ask(json!({ "op": "quit" }));
    assert!(city.0.wait().unwrap().success() && desk.0.path().read_dir().unwrap().count() == 0);
}

#[test]
fn a_client_saves_the_timeline_under_a_name_that_is_free() {
    let desk = Desk::new();
    desk.write("zombie_city_timeline_001.html", "mine");
    let (mut city, address) = start(desk.city(&format!("{SIMULATE} field --crowd 10k --jobs 1")));
    let mut client = Client::new(&address);
    let refusal = client.send(r#"{"op": "timeline.save", "path": "elsewhere.json"}"#).unwrap();
    assert_eq!(refusal["ok"], false, "{refusal}");

    let saved = client.ask(json!({ "op": "timeline.save" }));
    assert_eq!(saved["trace"], "zombie_city_timeline_002.json");
    let report = desk.read(saved["report"].as_str().unwrap());
    assert_mentions(
        &report,
        &["<title>ae3d timeline: field, 10,000 figures, on ", "Try `--crowd 5000`"],
    );
    assert_eq!(desk.read("zombie_city_timeline_001.html"), "mine");

    let trace = desk.read("zombie_city_timeline_002.json");
    let ae3d::jobs::Recording { frames, info, setup, .. } =
        ae3d::perf::read_trace(trace.as_bytes()).unwrap();
    assert!(frames.iter().map(|frame| frame.index).eq(0..frames.len() as u64));
    assert_eq!(info.contention.last().unwrap().0, setup.cores);
    client.ask(json!({ "op": "quit" }));
    assert!(city.0.wait().unwrap().success());
}

#[test]
fn a_client_orders_a_crowd_into_ranks_and_then_to_attack() {
    let desk = Desk::new();
    let crowd = |team: &str, x: i32| {
        format!(
            "crowds.{team} = {{ team = '{team}', count = 12, area = {{ centre = [{x}, 0], size = [4, 4] }}, health = 50, stance = 'hold', "
        )
    };
    let sword = "weapon = { damage = 50, reach = 1, every = 1 } }";
    desk.write(
        "two.toml",
        format!(
            "version = 1\nground.size = [40, 30]\n{}{sword}\n{}speed = 0 }}",
            crowd("red", -10),
            crowd("blue", 10)
        ),
    );
    let (mut city, address) =
        start(desk.city(&format!("{SIMULATE} AE3D_CROWD= AE3D_DUMP=end.csv two.toml")));
    let mut client = Client::new(&address);
    let order = |client: &mut Client, request| {
        assert_eq!(client.ask(request)["figures"], 12);
        for _ in 0..4 {
            client.ask(json!({ "op": "step", "ticks": 600 }));
        }
    };
    order(&mut client, json!({ "op": "order", "crowd": "red", "attack": "blue" }));
    assert_eq!(client.stats()["crowd"]["dead"], 12);
    order(
        &mut client,
        json!({ "op": "order", "crowd": "red", "to": [-5, 0, 8], "files": 12, "spacing": 1, "yaw": 0 }),
    );

    for (request, words) in [
        (r#"{"op": "order", "crowd": "green", "hold": true}"#, "no crowd `green`"),
        (r#"{"op": "order", "crowd": "red"}"#, "one of `to`"),
        (r#"{"op": "order", "figures": [9999], "stop": true}"#, "none of the figures"),
    ] {
        assert_mentions(client.send(request).unwrap()["error"].as_str().unwrap(), &[words]);
    }
    client.ask(json!({ "op": "quit" }));
    assert!(city.0.wait().unwrap().success());
    let dump = desk.read("end.csv");
    let [x, z] = [2, 4].map(|index| column(&dump, index));
    assert!((x[..12].iter().sum::<f32>() / 12.0 + 5.0).abs() < 0.3, "{x:?}");
    assert!(z[..12].iter().all(|z| (z - 8.0).abs() < 0.5), "{z:?}");
}

#[test]
fn clients_that_misbehave_are_dropped_and_frames_go_on() {
    let desk = Desk::new();
    let (_city, address) = start(desk.city(&format!("{SIMULATE} field")));
    let long = format!(r#"{{"op": "quit", "id": "{}"}}"#, "x".repeat(5000));
    for line in [&b"POST / HTTP/1.1\r\n\r\n{\"op\": \"quit\"}"[..], b"\xff\xfe", long.as_bytes()] {
        assert_eq!(Client::new(&address).send(line), None);
    }

    // One that never reads is dropped once its answers have piled up.
    let (mut deaf, mut watcher) = (Client::new(&address), Client::new(&address));
    let tick = watcher.stats()["tick"].as_u64();
    while deaf.0.get_mut().write_all(b"{\"op\": \"frame.stats\"}\n").is_ok() {}
    assert!(watcher.stats()["tick"].as_u64() > tick);

    let mut more: Vec<Client> = (0..8).map(|_| Client::new(&address)).collect();
    let served = more.iter_mut().map(|client| client.send(r#"{"op": "resume"}"#).is_some());
    assert_eq!(served.collect::<Vec<_>>(), [true, true, true, true, true, true, true, false]);
}
