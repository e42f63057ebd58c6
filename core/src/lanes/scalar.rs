//! One lane at a time: the reference for every vector width.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Shr, Sub};

use super::{Element, Floats, Lanes, Mask, Words};

/// The [`Lanes`] of plain scalar code.
#[derive(Clone, Copy, Debug)]
pub struct Scalar;

/// A `u32` whose operators wrap, as a vector's do.
#[derive(Clone, Copy, Debug)]
pub struct Word(u32);

macro_rules! word_operators {
    ($($operator:ident $method:ident $operation:ident),*) => {$(
        impl $operator<u32> for Word {
            type Output = Self;
            #[cfg_attr(optimised, inline(always))]
            fn $method(self, other: u32) -> Self {
                Self(self.0.$operation(other))
            }
        }
        impl $operator for Word {
            type Output = Self;
            #[cfg_attr(optimised, inline(always))]
            fn $method(self, other: Self) -> Self {
                self.$method(other.0)
            }
        }
    )*};
}
word_operators!(Add add wrapping_add, Sub sub wrapping_sub, Mul mul wrapping_mul);
word_operators!(BitAnd bitand bitand, BitOr bitor bitor, BitXor bitxor bitxor);
word_operators!(Shl shl shl, Shr shr shr);

impl Lanes for Scalar {
    const WIDTH: usize = 1;
    type F = f32;
    type U = Word;
    type M = bool;

    #[inline]
    fn call<R>(self, part: impl FnOnce() -> R) -> R {
        part()
    }

    #[cfg_attr(optimised, inline(always))]
    fn word(self, value: u32) -> Word {
        Word(value)
    }
    #[cfg_attr(optimised, inline(always))]
    fn load<T: Element>(self, values: &[T], at: usize) -> T::In<Self> {
        T::from_words(Word(bytemuck::cast(values[at.min(values.len() - 1)])))
    }
    #[cfg_attr(optimised, inline(always))]
    fn store<T: Element>(self, values: &mut [T], at: usize, lanes: T::In<Self>) {
        values[at] = bytemuck::cast(T::to_words::<Self>(lanes).0);
    }
    #[cfg_attr(optimised, inline(always))]
    fn gather<T: Element>(self, values: &[T], _near: usize, index: Word) -> T::In<Self> {
        self.load(values, index.0 as usize)
    }
    #[cfg_attr(optimised, inline(always))]
    fn shuffle<T: Element>(self, window: &[T], offset: Word) -> T::In<Self> {
        self.load(window, offset.0 as usize % Self::WINDOW)
    }
    #[cfg_attr(optimised, inline(always))]
    fn store_records(self, records: &mut [[u32; 8]], fields: [Word; 8]) {
        records[0] = fields.map(|field| field.0);
    }
}

/// Defines inlined methods of one expression each.
macro_rules! inlined {
    ($(fn $name:ident($($parameters:tt)*) -> $result:ty = $body:expr;)*) => {$(
        #[cfg_attr(optimised, inline(always))]
        fn $name($($parameters)*) -> $result {
            $body
        }
    )*};
}
pub(super) use inlined;

impl Floats<Scalar> for f32 {
    inlined! {
        fn lanes(self) -> Scalar = Scalar;
        fn splat(self, value: f32) -> f32 = value;
        fn as_words(self) -> Word = Word(self.to_bits());
        fn truncate(self) -> Word = Word(self as i32 as u32);
        fn abs(self) -> f32 = f32::abs(self);
        fn lt(self, other: f32) -> bool = self < other;
        fn min(self, other: f32) -> f32 = if self < other { self } else { other };
        fn max(self, other: f32) -> f32 = if other < self { self } else { other };
        fn least(self) -> f32 = self;
        fn greatest(self) -> f32 = self;
    }
}

impl Words<Scalar> for Word {
    inlined! {
        fn as_floats(self) -> f32 = f32::from_bits(self.0);
        fn to_floats(self) -> f32 = self.0 as i32 as f32;
        fn shr_signed(self, bits: u32) -> Self = Self((self.0 as i32 >> bits) as u32);
        fn lt(self, other: Self) -> bool = self.0 < other.0;
        fn eq(self, other: Self) -> bool = self.0 == other.0;
        fn min(self, other: Self) -> Self = Self(self.0.min(other.0));
        fn least(self) -> u32 = self.0;
        fn sum(self) -> u32 = self.0;
        fn first(self) -> u32 = self.0;
        fn last(self) -> u32 = self.0;
    }
}

impl Mask<Scalar> for bool {
    inlined! {
        fn select(self, yes: f32, no: f32) -> f32 = if self { yes } else { no };
        fn select_words(self, yes: Word, no: Word) -> Word = if self { yes } else { no };
        fn any(self) -> bool = self;
        fn bits(self) -> u32 = u32::from(self);
    }
}
