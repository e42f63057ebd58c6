//! Opens a page in headless Chromium, from a server on the loopback address, and collects what the page posts.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;
use std::{env, fs, thread};

/// A page that posts nothing for this long has hung.
const PATIENCE: Duration = Duration::from_secs(300);

/// Chromium, and the `three` package.
pub(super) struct Browser {
    program: &'static str,
    three: PathBuf,
}

/// A process that ends with the test, even if that fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Browser {
    /// Finds both, or says that the test is skipped.
    pub(super) fn find() -> Option<Self> {
        let runs = |program: &&str| Command::new(program).arg("--version").output().is_ok();
        let program = ["chromium", "google-chrome", "chromium-browser"].into_iter().find(runs);
        let installed = concat!(env!("CARGO_MANIFEST_DIR"), "/../target/three/node_modules/three");
        let three = env::var_os("THREE_JS").map_or(installed.into(), PathBuf::from);
        if let Some(program) = program
            && three.is_dir()
        {
            return Some(Self { program, three });
        }
        assert!(env::var_os("CI").is_none(), "this test needs Chromium and three.js");
        eprintln!(
            "Chromium or three.js is missing, so nothing was drawn; tools/test.sh installs them"
        );
        None
    }

    /// Opens a page of a folder, and returns each body that it posts by its path, until it posts `done`.
    pub(super) fn visit(&self, folder: &Path, page: &str) -> BTreeMap<String, Vec<u8>> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/{page}", listener.local_addr().unwrap());
        let (sender, posts) = mpsc::channel();
        let site = Site { folder: folder.to_owned(), three: self.three.clone(), posts: sender };
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let site = site.clone();
                thread::spawn(move || site.answer(&stream));
            }
        });

        let mut command = Command::new(self.program);
        // The sandbox cannot start as root, which is how containers run tests.
        command.args(["--headless", "--no-sandbox", "--no-first-run", "--window-size=640,480"]);
        command.args(["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]);
        command.args([
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
        ]);
        command.arg(format!("--user-data-dir={}", folder.join("profile").display())).arg(url);
        let _chromium =
            Running(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());

        let mut bodies = BTreeMap::new();
        loop {
            let (path, body) = posts.recv_timeout(PATIENCE).expect("the page has gone silent");
            match path.as_str() {
                "done" => return bodies,
                "complaint" => panic!("the page complained: {}", String::from_utf8_lossy(&body)),
                _ => bodies.insert(path, body),
            };
        }
    }
}

/// An export's folder, served as if `npm install` had been run there.
#[derive(Clone)]
struct Site {
    folder: PathBuf,
    three: PathBuf,
    posts: Sender<(String, Vec<u8>)>,
}

impl Site {
    fn answer(&self, mut stream: &TcpStream) -> io::Result<()> {
        let mut reader = BufReader::new(stream);
        let mut head = String::new();
        while reader.read_line(&mut head)? > "\r\n".len() {}
        let Some((method, rest)) = head.split_once(" /") else { return Ok(()) };
        let path = rest.split(' ').next().unwrap_or_default();

        let contents = if method == "POST" {
            let length = head.lines().find_map(|line| line.strip_prefix("Content-Length: "));
            let mut body = vec![0; length.map_or(0, |text| text.parse().unwrap())];
            reader.read_exact(&mut body)?;
            _ = self.posts.send((path.to_owned(), body));
            Some(Vec::new())
        } else if path.contains("..") || path.starts_with('/') {
            None
        } else if let Some(path) = path.strip_prefix("node_modules/three/") {
            fs::read(self.three.join(path)).ok()
        } else {
            fs::read(self.folder.join(path)).ok()
        };

        let status = if contents.is_some() { "200 OK" } else { "404 Not Found" };
        let kind = match path.rsplit('.').next() {
            Some("html") => "text/html",
            Some("js") => "text/javascript",
            _ => "application/octet-stream",
        };
        write!(stream, "HTTP/1.0 {status}\r\nContent-Type: {kind}\r\n\r\n")?;
        stream.write_all(&contents.unwrap_or_default())
    }
}
