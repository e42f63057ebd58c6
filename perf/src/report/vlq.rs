//! Whole numbers as text, in the Base64 VLQ of source maps: half the size of JSON's, and quicker to parse.

use serde::Serialize;

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
/// A digit has five bits of its number, the lowest first, and this one if more follow.
const MORE: u64 = 32;

/// A list of numbers, which `readNumbers` in run.js unpacks.
#[derive(Default, Serialize)]
pub(super) struct VlqText(String);

impl VlqText {
    pub(super) fn push(&mut self, number: i64) {
        let mut rest = number.unsigned_abs() << 1 | u64::from(number < 0);
        while rest >= MORE {
            self.0.push(DIGITS[(rest % MORE + MORE) as usize].into());
            rest /= MORE;
        }
        self.0.push(DIGITS[rest as usize].into());
    }
}
