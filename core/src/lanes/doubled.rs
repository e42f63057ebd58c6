//! Two vectors that go through every operation side by side.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Shl, Shr, Sub};

use super::scalar::inlined;
use super::{Element, Floats, Lanes, Mask, Words};

/// Twice as many lanes as a [`Vector`](super::Vector) has.
///
/// In a long chain of dependent operations, the processor mostly waits. This gives it two chains at once.
#[derive(Clone, Copy, Debug)]
pub struct DoubledLanes<L>(pub L);

/// The [`Floats`], [`Words`] or [`Mask`] of [`DoubledLanes`] lanes.
#[derive(Clone, Copy)]
pub struct DoubledVector<T>(T, T);

/// Calls a method on each half, with the like half of each argument.
macro_rules! each {
    ($own:ident.$method:ident($($other:ident),*)) => {
        DoubledVector($own.0.$method($($other.0),*), $own.1.$method($($other.1),*))
    };
}

/// Passes operators on to the halves: with other halves, or with one value for all lanes.
macro_rules! forward {
    ($($operator:ident $method:ident),*) => {$(
        impl<T: $operator<Output = T>> $operator for DoubledVector<T> {
            type Output = Self;
            inlined! { fn $method(self, other: Self) -> Self = each!(self.$method(other)); }
        }
    )*};
    (with $value:ty: $($operator:ident $method:ident),*) => {$(
        impl<T: $operator<$value, Output = T>> $operator<$value> for DoubledVector<T> {
            type Output = Self;
            inlined! { fn $method(self, by: $value) -> Self = Self(self.0.$method(by), self.1.$method(by)); }
        }
    )*};
}
forward!(Add add, Sub sub, Mul mul, BitAnd bitand, BitOr bitor, BitXor bitxor);
forward!(with f32: Add add, Sub sub, Mul mul);
forward!(with u32: Add add, Sub sub, Mul mul, BitAnd bitand, BitOr bitor, BitXor bitxor);
forward!(with u32: Shl shl, Shr shr);

impl<T: Neg<Output = T>> Neg for DoubledVector<T> {
    type Output = Self;
    inlined! { fn neg(self) -> Self = each!(self.neg()); }
}

impl<T: Not<Output = T>> Not for DoubledVector<T> {
    type Output = Self;
    inlined! { fn not(self) -> Self = each!(self.not()); }
}

impl<L: Lanes> Lanes for DoubledLanes<L> {
    const WIDTH: usize = 2 * L::WIDTH;
    const WINDOW: usize = L::WINDOW;
    type F = DoubledVector<L::F>;
    type U = DoubledVector<L::U>;
    type M = DoubledVector<L::M>;

    #[cfg_attr(optimised, inline(always))]
    fn call<R>(self, part: impl FnOnce() -> R) -> R {
        self.0.call(part)
    }

    #[cfg_attr(optimised, inline(always))]
    fn word(self, value: u32) -> Self::U {
        DoubledVector(self.0.word(value), self.0.word(value))
    }

    #[cfg_attr(optimised, inline(always))]
    fn count_from(self, first: usize) -> Self::U {
        DoubledVector(self.0.count_from(first), self.0.count_from(first + L::WIDTH))
    }

    #[cfg_attr(optimised, inline(always))]
    fn load<T: Element>(self, values: &[T], at: usize) -> T::In<Self> {
        let words: &[u32] = bytemuck::cast_slice(values);
        T::from_words::<Self>(match words.get(at..at + Self::WIDTH) {
            Some(whole) => DoubledVector(self.0.load(whole, 0), self.0.load(whole, L::WIDTH)),
            None => DoubledVector(self.0.load(words, at), self.0.load(words, at + L::WIDTH)),
        })
    }

    #[cfg_attr(optimised, inline(always))]
    fn store<T: Element>(self, values: &mut [T], at: usize, lanes: T::In<Self>) {
        let words: &mut [u32] = bytemuck::cast_slice_mut(values);
        let DoubledVector(first, second) = T::to_words::<Self>(lanes);
        self.0.store(words, at, first);
        if at + L::WIDTH < words.len() {
            self.0.store(words, at + L::WIDTH, second);
        }
    }

    #[cfg_attr(optimised, inline(always))]
    fn gather<T: Element>(self, values: &[T], near: usize, indices: Self::U) -> T::In<Self> {
        let (words, DoubledVector(first, second)): (&[u32], _) =
            (bytemuck::cast_slice(values), indices);
        T::from_words::<Self>(DoubledVector(
            self.0.gather(words, near, first),
            self.0.gather(words, near, second),
        ))
    }

    #[cfg_attr(optimised, inline(always))]
    fn shuffle<T: Element>(self, window: &[T], offsets: Self::U) -> T::In<Self> {
        let (words, DoubledVector(first, second)): (&[u32], _) =
            (bytemuck::cast_slice(window), offsets);
        T::from_words::<Self>(DoubledVector(
            self.0.shuffle(words, first),
            self.0.shuffle(words, second),
        ))
    }

    #[cfg_attr(optimised, inline(always))]
    fn store_records(self, records: &mut [[u32; 8]], fields: [Self::U; 8]) {
        let [a, b, c, d, e, f, g, h] = fields;
        self.0.store_records(records, [a.0, b.0, c.0, d.0, e.0, f.0, g.0, h.0]);
        if records.len() > L::WIDTH {
            self.0
                .store_records(&mut records[L::WIDTH..], [a.1, b.1, c.1, d.1, e.1, f.1, g.1, h.1]);
        }
    }
}

impl<L: Lanes> Floats<DoubledLanes<L>> for DoubledVector<L::F> {
    inlined! {
        fn lanes(self) -> DoubledLanes<L> = DoubledLanes(self.0.lanes());
        fn splat(self, value: f32) -> Self = Self(self.0.splat(value), self.0.splat(value));
        fn as_words(self) -> DoubledVector<L::U> = each!(self.as_words());
        fn truncate(self) -> DoubledVector<L::U> = each!(self.truncate());
        fn abs(self) -> Self = each!(self.abs());
        fn lt(self, other: Self) -> DoubledVector<L::M> = each!(self.lt(other));
        fn min(self, other: Self) -> Self = each!(self.min(other));
        fn max(self, other: Self) -> Self = each!(self.max(other));
        fn least(self) -> f32 = self.0.min(self.1).least();
        fn greatest(self) -> f32 = self.0.max(self.1).greatest();
    }
}

impl<L: Lanes> Words<DoubledLanes<L>> for DoubledVector<L::U> {
    inlined! {
        fn as_floats(self) -> DoubledVector<L::F> = each!(self.as_floats());
        fn to_floats(self) -> DoubledVector<L::F> = each!(self.to_floats());
        fn shr_signed(self, by: u32) -> Self = Self(self.0.shr_signed(by), self.1.shr_signed(by));
        fn lt(self, other: Self) -> DoubledVector<L::M> = each!(self.lt(other));
        fn eq(self, other: Self) -> DoubledVector<L::M> = each!(self.eq(other));
        fn min(self, other: Self) -> Self = each!(self.min(other));
        fn least(self) -> u32 = self.0.min(self.1).least();
        fn sum(self) -> u32 = (self.0 + self.1).sum();
        fn first(self) -> u32 = self.0.first();
        fn last(self) -> u32 = self.1.last();
    }
}

impl<L: Lanes> Mask<DoubledLanes<L>> for DoubledVector<L::M> {
    inlined! {
        fn select(self, yes: DoubledVector<L::F>, no: DoubledVector<L::F>) -> DoubledVector<L::F> = each!(self.select(yes, no));
        fn select_words(self, yes: DoubledVector<L::U>, no: DoubledVector<L::U>) -> DoubledVector<L::U> = each!(self.select_words(yes, no));
        fn any(self) -> bool = (self.0 | self.1).any();
        fn bits(self) -> u32 = self.0.bits() | self.1.bits() << L::WIDTH;
    }
}
