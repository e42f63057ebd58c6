//! Reads settings from flags, and from the `AE3D_` variables behind them.

use std::any::TypeId;
use std::error::Error as _;
use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, Args, Command, FromArgMatches};

use super::scene_flags::SceneFlags;
use super::values::on_off;
use super::{DisplaySettings, OutputSettings, PictureSettings, RunSettings, Settings};
use crate::Error;

const PREFIX: &str = "AE3D_";
const AFTER_HELP: &str = "Each flag is also the variable shown beside it. A flag beats its variable, \
                          which beats the scene.\nCounts may be written 500000, 500_000, 500,000, \
                          500k or 1.5M, and switches 1/0, on/off or true/false.";

#[derive(Args)]
#[command(about = None)]
struct Flags {
    /// A scene file, or one of battle, city, field, mayhem and strip
    scene: Option<PathBuf>,
    #[command(flatten)]
    scene_flags: SceneFlags,
    #[command(flatten)]
    run: RunSettings,
    #[command(flatten)]
    display: DisplaySettings,
    #[command(flatten)]
    picture: PictureSettings,
    #[command(flatten)]
    outputs: OutputSettings,
}

/// What a program's command line asks for.
pub(crate) enum CommandLineAction {
    Run {
        settings: Box<Settings>,
        warnings: Vec<String>,
    },
    /// The help, or the version.
    Print(String),
}

impl CommandLineAction {
    /// Reads arguments, and this process's environment.
    pub(crate) fn from_process(
        program: &str,
        arguments: impl Iterator<Item = OsString>,
    ) -> Result<Self, Error> {
        let is_set = |name: &String| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let command = command(program).mut_args(|arg| match variable(&arg).filter(is_set) {
            Some(name) => arg.env(name).hide_env(true),
            None => arg,
        });
        let warnings = misspelt_variables(&command);
        match parse(command, arguments) {
            Ok(settings) => Ok(Self::Run { settings: Box::new(settings), warnings }),
            Err(error) if !error.use_stderr() => Ok(Self::Print(error.to_string())),
            Err(error) => Err(usage(&error)),
        }
    }
}

pub(super) fn from_flags(flags: impl Iterator<Item = OsString>) -> Result<Settings, Error> {
    parse(command("ae3d"), flags).map_err(|error| usage(&error))
}

fn command(program: &str) -> Command {
    let command = Command::new(program.to_owned())
        .version(env!("CARGO_PKG_VERSION"))
        .no_binary_name(true)
        .args_override_self(true)
        .after_help(AFTER_HELP);
    Flags::augment_args(command).mut_args(|arg| {
        let Some(variable) = variable(&arg) else { return arg };
        let help = format!("{} [{variable}]", arg.get_help().cloned().unwrap_or_default());
        let arg = if is_on_off(&arg) { arg.value_name("0|1") } else { arg };
        let action =
            if arg.get_value_delimiter().is_some() { ArgAction::Append } else { ArgAction::Set };
        arg.help(help).action(action).allow_negative_numbers(true)
    })
}

fn is_on_off(arg: &Arg) -> bool {
    arg.get_value_parser().type_id() == TypeId::of::<bool>()
}

fn variable(arg: &Arg) -> Option<String> {
    arg.get_long().map(variable_of_flag)
}

fn variable_of_flag(flag: &str) -> String {
    format!("{PREFIX}{}", flag.trim_start_matches('-').replace('-', "_").to_uppercase())
}

fn parse(command: Command, flags: impl Iterator<Item = OsString>) -> Result<Settings, clap::Error> {
    // An on/off flag with no value means on. It takes the next word only if that is such a value,
    // so that both `--hidden 0` and `--hidden field` do what they say.
    let bare: Vec<OsString> = (command.get_arguments().filter(|arg| is_on_off(arg)))
        .filter_map(|arg| Some(format!("--{}", arg.get_long()?).into()))
        .collect();
    let is_value = |word: &OsString| {
        word.to_str().is_some_and(|word| on_off(word).is_ok() || word.parse::<f64>().is_ok())
    };
    let mut flags = flags.peekable();
    let mut words = Vec::new();
    while let Some(mut word) = flags.next() {
        if bare.contains(&word) && !flags.peek().is_some_and(is_value) {
            word.push("=1");
        }
        words.push(word);
    }

    let Flags { scene, scene_flags, run, display, picture, outputs } =
        Flags::from_arg_matches(&command.try_get_matches_from(words)?)?;
    let mods = scene_flags.mods();
    Ok(Settings {
        scene,
        mods,
        options: scene_flags.into_options(),
        run,
        display,
        picture,
        outputs,
    })
}

fn usage(error: &clap::Error) -> Error {
    let context = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let message = match (error.kind(), error.source()) {
        (ErrorKind::ValueValidation, Some(allowed)) => {
            let arg = context(ContextKind::InvalidArg);
            let flag = arg.split(' ').next().unwrap_or_default();
            let value = context(ContextKind::InvalidValue);
            format!("{} ({flag}) is `{value}`, but must be {allowed}", variable_of_flag(flag))
        }
        _ => error.to_string().trim_start_matches("error: ").trim_end().to_owned(),
    };
    Error::new(crate::ErrorKind::Usage, message)
}

fn misspelt_variables(command: &Command) -> Vec<String> {
    let known: Vec<String> = command.get_arguments().filter_map(variable).collect();
    let names = std::env::vars_os().map(|(name, _)| name.to_string_lossy().into_owned());
    let unknown =
        names.filter(|name| name.to_uppercase().starts_with(PREFIX) && !known.contains(name));
    unknown
        .filter_map(|name| {
            let nearest = known
                .iter()
                .min_by_key(|known| strsim::damerau_levenshtein(known, &name.to_uppercase()))?;
            Some(format!("{name} is not a switch and is ignored; the nearest is {nearest}"))
        })
        .collect()
}
