//! The processor's own vectors, through `fearless_simd`.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Shl, Shr, Sub};

use fearless_simd::prelude::*;

use super::scalar::inlined;
use super::{Element, Floats, Lanes, MAX_WIDTH, Mask, Words, gather};

/// The [`Lanes`] of a vector instruction set, at its native width.
#[derive(Clone, Copy, Debug)]
pub struct Vector<S>(pub S);

/// The [`Floats`] of a [`Vector`].
#[derive(Clone, Copy)]
pub struct F32s<S: Simd>(S::f32s);

/// The [`Words`] of a [`Vector`].
#[derive(Clone, Copy)]
pub struct U32s<S: Simd>(S::u32s);

/// The [`Mask`] of a [`Vector`].
#[derive(Clone, Copy)]
pub struct Bools<S: Simd>(S::mask32s);

/// Passes operators on to the wrapped vector: with another vector, or with one value for all lanes.
macro_rules! forward {
    ($vector:ident: $($operator:ident $method:ident),*) => {$(
        impl<S: Simd> $operator for $vector<S> {
            type Output = Self;
            inlined! { fn $method(self, other: Self) -> Self = Self(self.0.$method(other.0)); }
        }
    )*};
    ($vector:ident with $value:ty: $($operator:ident $method:ident),*) => {$(
        impl<S: Simd> $operator<$value> for $vector<S> {
            type Output = Self;
            inlined! { fn $method(self, other: $value) -> Self = Self(self.0.$method(other)); }
        }
    )*};
}
forward!(F32s: Add add, Sub sub, Mul mul);
forward!(F32s with f32: Add add, Sub sub, Mul mul);
forward!(U32s: Add add, Sub sub, Mul mul, BitAnd bitand, BitOr bitor, BitXor bitxor);
forward!(U32s with u32: Add add, Sub sub, Mul mul, BitAnd bitand, BitOr bitor, BitXor bitxor);
forward!(U32s with u32: Shl shl, Shr shr);
forward!(Bools: BitAnd bitand, BitOr bitor, BitXor bitxor);

impl<S: Simd> Neg for F32s<S> {
    type Output = Self;
    inlined! { fn neg(self) -> Self = Self(-self.0); }
}

impl<S: Simd> Not for Bools<S> {
    type Output = Self;
    inlined! { fn not(self) -> Self = Self(!self.0); }
}

impl<S: Simd> Lanes for Vector<S> {
    const WIDTH: usize = S::u32s::LEN;
    type F = F32s<S>;
    type U = U32s<S>;
    type M = Bools<S>;

    #[inline(never)]
    fn call<R>(self, part: impl FnOnce() -> R) -> R {
        self.0.vectorize(part)
    }

    #[cfg_attr(optimised, inline(always))]
    fn word(self, value: u32) -> U32s<S> {
        U32s(S::u32s::splat(self.0, value))
    }

    #[cfg_attr(optimised, inline(always))]
    fn load<T: Element>(self, values: &[T], at: usize) -> T::In<Self> {
        let words: &[u32] = bytemuck::cast_slice(values);
        T::from_words::<Self>(U32s(match words.get(at..at + Self::WIDTH) {
            Some(whole) => S::u32s::from_slice(self.0, whole),
            None => S::u32s::from_slice(self.0, &padded(words, at)[..Self::WIDTH]),
        }))
    }

    #[cfg_attr(optimised, inline(always))]
    fn store<T: Element>(self, values: &mut [T], at: usize, lanes: T::In<Self>) {
        let words: &mut [u32] = bytemuck::cast_slice_mut(values);
        let U32s(lanes) = T::to_words::<Self>(lanes);
        match words.get_mut(at..at + Self::WIDTH) {
            Some(whole) => lanes.store_slice(whole),
            None => fill(&mut words[at..], lanes.to_array().as_ref()),
        }
    }

    #[cfg_attr(optimised, inline(always))]
    fn gather<T: Element>(self, values: &[T], near: usize, indices: U32s<S>) -> T::In<Self> {
        let offsets = indices - near as u32;
        if let Some(window) = values.get(near..near + Self::WINDOW)
            && offsets.0.simd_lt(Self::WINDOW as u32).all_true()
        {
            return self.shuffle(window, offsets);
        }
        T::from_words::<Self>(U32s(gather::gather(self.0, bytemuck::cast_slice(values), indices.0)))
    }

    #[cfg_attr(optimised, inline(always))]
    fn shuffle<T: Element>(self, window: &[T], offsets: U32s<S>) -> T::In<Self> {
        T::from_words::<Self>(U32s(gather::shuffle(
            self.0,
            bytemuck::cast_slice(window),
            offsets.0,
        )))
    }

    #[cfg_attr(optimised, inline(always))]
    fn store_records(self, records: &mut [[u32; 8]], mut fields: [U32s<S>; 8]) {
        // Three perfect shuffles transpose eight rows of any width.
        for _ in 0..3 {
            let rows = fields;
            for row in 0..4 {
                let (low, high) = rows[row].0.interleave(rows[row + 4].0);
                (fields[2 * row], fields[2 * row + 1]) = (U32s(low), U32s(high));
            }
        }
        let words = records.as_flattened_mut();
        for (index, field) in fields.into_iter().enumerate() {
            if index * Self::WIDTH < words.len() {
                self.store(words, index * Self::WIDTH, field);
            }
        }
    }
}

#[cold]
fn padded(words: &[u32], at: usize) -> [u32; MAX_WIDTH] {
    std::array::from_fn(|lane| words[(at + lane).min(words.len() - 1)])
}

#[cold]
fn fill(tail: &mut [u32], lanes: &[u32]) {
    tail.copy_from_slice(&lanes[..tail.len()]);
}

impl<S: Simd> Floats<Vector<S>> for F32s<S> {
    inlined! {
        fn lanes(self) -> Vector<S> = Vector(self.0.token());
        fn splat(self, value: f32) -> Self = Self(S::f32s::splat(self.0.token(), value));
        fn as_words(self) -> U32s<S> = U32s(self.0.bitcast());
        fn truncate(self) -> U32s<S> = U32s(self.0.to_int::<S::i32s>().bitcast());
        fn abs(self) -> Self = Self(self.0.abs());
        fn lt(self, other: Self) -> Bools<S> = Bools(self.0.simd_lt(other.0));


        fn least(self) -> f32 = self.0.reduce_min();
        fn greatest(self) -> f32 = self.0.reduce_max();
    }

    // The instructions of x86 are defined as this comparison and choice. Others treat NaN and -0 differently.
    #[cfg(target_arch = "x86_64")]
    inlined! {
        fn min(self, other: Self) -> Self = Self(self.0.min(other.0));
        fn max(self, other: Self) -> Self = Self(self.0.max(other.0));
    }
    #[cfg(not(target_arch = "x86_64"))]
    inlined! {
        fn min(self, other: Self) -> Self = self.lt(other).select(self, other);
        fn max(self, other: Self) -> Self = other.lt(self).select(self, other);
    }
}

impl<S: Simd> Words<Vector<S>> for U32s<S> {
    inlined! {
        fn as_floats(self) -> F32s<S> = F32s(self.0.bitcast());
        fn to_floats(self) -> F32s<S> = F32s(self.0.bitcast::<S::i32s>().to_float());
        fn shr_signed(self, by: u32) -> Self = Self((self.0.bitcast::<S::i32s>() >> by).bitcast());
        fn lt(self, other: Self) -> Bools<S> = Bools(self.0.simd_lt(other.0));
        fn eq(self, other: Self) -> Bools<S> = Bools(self.0.simd_eq(other.0));
        fn min(self, other: Self) -> Self = Self(self.0.min(other.0));
        fn least(self) -> u32 = self.0.reduce_min();
        fn sum(self) -> u32 = self.0.reduce_sum();
        fn first(self) -> u32 = self.0[0];
        fn last(self) -> u32 = self.0[S::u32s::LEN - 1];
    }
}

impl<S: Simd> Mask<Vector<S>> for Bools<S> {
    inlined! {
        fn select(self, yes: F32s<S>, no: F32s<S>) -> F32s<S> = F32s(self.0.select(yes.0, no.0));
        fn select_words(self, yes: U32s<S>, no: U32s<S>) -> U32s<S> = U32s(self.0.select(yes.0, no.0));
        fn any(self) -> bool = self.0.any_true();
        fn bits(self) -> u32 = self.0.to_bitmask() as u32;
    }
}
