//! Keys that take either one value or a list of them.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// One text, or a list of at least one.
#[derive(Clone, Debug)]
pub(crate) struct OneOrMore<T>(Vec<T>);

impl<T> Deref for OneOrMore<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'a, T: From<String>> Deserialize<'a> for OneOrMore<T> {
    fn deserialize<D: Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(TextsVisitor(PhantomData))
    }
}

struct TextsVisitor<T>(PhantomData<T>);

impl<'a, T: From<String>> Visitor<'a> for TextsVisitor<T> {
    type Value = OneOrMore<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("text in quotes, or a list of such")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(OneOrMore(vec![text.to_owned().into()]))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut all = Vec::new();
        while let Some(text) = items.next_element::<String>()? {
            all.push(text.into());
        }
        if all.is_empty() {
            Err(A::Error::custom("it is an empty list"))
        } else {
            Ok(OneOrMore(all))
        }
    }
}

/// One sRGB colour, or a list of them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Colours(Vec<[u8; 3]>);

impl Colours {
    /// The colour, if there is just one.
    pub fn single(&self) -> Option<[u8; 3]> {
        self.first().copied().filter(|_| self.len() == 1)
    }
}

impl Deref for Colours {
    type Target = [[u8; 3]];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// An item of a colour, or of a list of them.
#[derive(Deserialize)]
#[serde(untagged, expecting = "it must be a whole number from 0 to 255, or a list of three")]
enum ColourItem {
    Channel(u8),
    Colour([u8; 3]),
}

impl<'a> Deserialize<'a> for Colours {
    fn deserialize<D: Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
        use ColourItem::{Channel, Colour};
        let items = Vec::deserialize(from)?;
        if let [Channel(red), Channel(green), Channel(blue)] = items[..] {
            return Ok(Self(vec![[red, green, blue]]));
        }
        let colour = |item| match item {
            Colour(colour) => Ok(colour),
            Channel(_) => Err(D::Error::custom("it must be a list of 3, or a list of such lists")),
        };
        items.into_iter().map(colour).collect::<Result<_, _>>().map(Self)
    }
}
