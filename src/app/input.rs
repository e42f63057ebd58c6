//! The keyboard and the mouse.

use std::collections::{HashMap, HashSet};

use glam::Vec2;
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

use super::Gui;
use super::stats::GraphKind;

/// A press that moves less than this before its release is a click, and not a drag.
const CLICK_PIXELS: f32 = 4.0;
/// What a touchpad scrolls for one notch of a wheel.
const NOTCH_PIXELS: f32 = 40.0;

macro_rules! keys {
    ($($key:ident $code:ident,)*) => {
        /// A mouse button, or a key by its place on a US keyboard, so that WASD works on any layout.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "each is named for its key")]
        pub enum Key { MouseLeft, MouseRight, MouseMiddle, $($key,)* }

        fn key_of(code: KeyCode) -> Option<Key> {
            match code {
                $(KeyCode::$code => Some(Key::$key),)*
                _ => None,
            }
        }
    };
}

keys! {
    A KeyA, B KeyB, C KeyC, D KeyD, E KeyE, F KeyF, G KeyG, H KeyH, I KeyI, J KeyJ, K KeyK, L KeyL, M KeyM,
    N KeyN, O KeyO, P KeyP, Q KeyQ, R KeyR, S KeyS, T KeyT, U KeyU, V KeyV, W KeyW, X KeyX, Y KeyY, Z KeyZ,
    Digit0 Digit0, Digit1 Digit1, Digit2 Digit2, Digit3 Digit3, Digit4 Digit4,
    Digit5 Digit5, Digit6 Digit6, Digit7 Digit7, Digit8 Digit8, Digit9 Digit9,
    Left ArrowLeft, Right ArrowRight, Up ArrowUp, Down ArrowDown,
    Space Space, Enter Enter, Tab Tab, Backspace Backspace, Escape Escape,
    LeftShift ShiftLeft, RightShift ShiftRight, LeftControl ControlLeft, RightControl ControlRight,
    LeftAlt AltLeft, RightAlt AltRight,
    Insert Insert, Delete Delete, Home Home, End End, PageUp PageUp, PageDown PageDown, Pause Pause,
    Minus Minus, Equal Equal, LeftBracket BracketLeft, RightBracket BracketRight, Backslash Backslash,
    Semicolon Semicolon, Quote Quote, Backquote Backquote, Comma Comma, Period Period, Slash Slash,
    NumpadAdd NumpadAdd, NumpadSubtract NumpadSubtract, NumpadEnter NumpadEnter,
    F1 F1, F2 F2, F3 F3, F4 F4, F5 F5, F6 F6, F7 F7, F8 F8, F9 F9, F10 F10, F11 F11, F12 F12,
}

/// Which of the modifier keys are down, on either side of the keyboard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named for its key")]
pub struct Modifiers {
    pub shift: bool,
    pub control: bool,
    pub alt: bool,
}

/// The way of the cursor while a mouse button is held, in pixels from the top left.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drag {
    /// Where the button went down.
    pub from: Vec2,
    /// Where the cursor is, or where the button came up.
    pub to: Vec2,
}

impl Drag {
    /// Whether it ends where it began, give or take a shaky hand.
    pub fn is_click(&self) -> bool {
        self.from.distance(self.to) < CLICK_PIXELS
    }
}

/// What has happened since a graph last ran.
#[derive(Default)]
struct InputEvents {
    pressed: HashSet<Key>,
    released: HashSet<Key>,
    ended_drags: HashMap<Key, Drag>,
    clicked: Option<Vec2>,
    looked: Vec2,
    wheel: f32,
}

/// The keyboard and the mouse. It is a resource that jobs can borrow, and in a hidden run nothing is ever pressed.
///
/// Tick jobs and frame jobs each see every press and every movement once, however many ticks a frame has. They see none
/// that the [interface](Gui) has used: a press or a turn of the wheel on it, or a key that is typed into it.
#[derive(Default)]
pub struct Input {
    held: HashSet<Key>,
    drags: HashMap<Key, Drag>,
    /// Indexed by [`GraphKind`].
    events: [InputEvents; 2],
    pub(crate) phase: GraphKind,
    cursor: Option<Vec2>,
    is_on_interface: bool,
    /// How far the cursor has gone since a button went down.
    travel: f32,
    pub(crate) grabs_cursor: bool,
}

impl Input {
    /// Whether a key is held, or has been tapped since this job last ran.
    pub fn is_down(&self, key: Key) -> bool {
        self.held.contains(&key) || self.was_pressed(key)
    }

    /// Whether a key has gone down since this job last ran.
    pub fn was_pressed(&self, key: Key) -> bool {
        self.events().pressed.contains(&key)
    }

    /// Whether a key has come up since this job last ran.
    pub fn was_released(&self, key: Key) -> bool {
        self.events().released.contains(&key)
    }

    /// The modifiers that are held, or have been at any moment since this job last ran.
    pub fn modifiers(&self) -> Modifiers {
        let either =
            |keys: [Key; 2]| keys.iter().any(|&it| self.is_down(it) || self.was_released(it));
        Modifiers {
            shift: either([Key::LeftShift, Key::RightShift]),
            control: either([Key::LeftControl, Key::RightControl]),
            alt: either([Key::LeftAlt, Key::RightAlt]),
        }
    }

    /// The notches that the wheel has been turned away from the user since this job last ran.
    pub fn wheel(&self) -> f32 {
        self.events().wheel
    }

    /// The drag that a mouse button is held in.
    pub fn drag(&self, button: Key) -> Option<Drag> {
        self.drags.get(&button).copied()
    }

    /// The drag that it has ended since this job last ran. A click is a drag of no length.
    pub fn ended_drag(&self, button: Key) -> Option<Drag> {
        self.events().ended_drags.get(&button).copied()
    }

    /// Whether the cursor is on a panel or a window of the [interface](Gui).
    pub fn is_on_interface(&self) -> bool {
        self.is_on_interface
    }

    /// 1 while the first is down, -1 while the second is, and 0 for both or neither.
    pub fn axis(&self, more: Key, less: Key) -> f32 {
        f32::from(self.is_down(more)) - f32::from(self.is_down(less))
    }

    /// Where the cursor is, in pixels from the top left. None if it is grabbed, or outside the window.
    pub fn cursor(&self) -> Option<Vec2> {
        self.cursor.filter(|_| !self.grabs_cursor)
    }

    /// Where the left button has been pressed and released without a drag, since this job last ran.
    pub fn click(&self) -> Option<Vec2> {
        self.events().clicked
    }

    /// The pixels that the mouse has been dragged, or has moved while grabbed, since this job last ran.
    pub fn look(&self) -> Vec2 {
        self.events().looked
    }

    /// Hides the cursor and keeps it in the window, or lets it go.
    pub fn grab_cursor(&mut self, grab: bool) {
        self.grabs_cursor = grab;
    }

    fn events(&self) -> &InputEvents {
        &self.events[self.phase as usize]
    }

    /// Drops the events that a graph has seen.
    pub(crate) fn clear_events(&mut self, phase: GraphKind) {
        self.events[phase as usize] = InputEvents::default();
    }

    /// The mouse itself has moved, wherever that leaves the cursor.
    pub(crate) fn handle_motion(&mut self, pixels: Vec2) {
        if self.grabs_cursor {
            for events in &mut self.events {
                events.looked += pixels;
            }
        }
    }

    pub(crate) fn handle(&mut self, event: &WindowEvent, gui: &Gui) {
        if let WindowEvent::CursorMoved { position, .. } = event {
            self.cursor_moved(Vec2::new(position.x as f32, position.y as f32));
        }
        self.is_on_interface = self.cursor().is_some_and(|at| gui.covers(at));
        match event {
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if !event.repeat => {
                let PhysicalKey::Code(code) = event.physical_key else { return };
                if let Some(key) = key_of(code) {
                    self.set(key, event.state.is_pressed() && !gui.takes_keys());
                }
            }
            WindowEvent::MouseInput { state, button, .. } => match button {
                MouseButton::Left => self.button(Key::MouseLeft, state.is_pressed()),
                MouseButton::Right => self.button(Key::MouseRight, state.is_pressed()),
                MouseButton::Middle => self.button(Key::MouseMiddle, state.is_pressed()),
                _ => {}
            },
            WindowEvent::MouseWheel { delta, .. } if !self.is_on_interface => {
                let notches = match *delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / NOTCH_PIXELS,
                };
                self.events.iter_mut().for_each(|events| events.wheel += notches);
            }
            WindowEvent::CursorLeft { .. } => self.cursor = None,
            // A key that is released elsewhere would otherwise stay down for ever.
            WindowEvent::Focused(false) => {
                self.drags.clear();
                self.held.clone().into_iter().for_each(|key| self.set(key, false));
            }
            _ => {}
        }
    }

    fn set(&mut self, key: Key, down: bool) {
        let has_changed = if down { self.held.insert(key) } else { self.held.remove(&key) };
        for events in self.events.iter_mut().filter(|_| has_changed) {
            if down { &mut events.pressed } else { &mut events.released }.insert(key);
        }
    }

    fn button(&mut self, key: Key, down: bool) {
        let cursor = self.cursor();
        if down && !self.is_on_interface {
            self.drags.extend(cursor.map(|at| (key, Drag { from: at, to: at })));
        } else if let Some(drag) = self.drags.remove(&key) {
            for events in &mut self.events {
                events.ended_drags.insert(key, drag);
                if key == Key::MouseLeft && self.travel < CLICK_PIXELS {
                    events.clicked = cursor;
                }
            }
        }
        self.set(key, down && !self.is_on_interface);
        self.travel = 0.0;
    }

    fn cursor_moved(&mut self, to: Vec2) {
        let moved = to - self.cursor.replace(to).unwrap_or(to);
        self.drags.values_mut().for_each(|drag| drag.to = to);
        self.travel += moved.length();
        if !self.drags.is_empty() && !self.grabs_cursor && self.travel >= CLICK_PIXELS {
            for events in &mut self.events {
                events.looked += moved;
            }
        }
    }
}
