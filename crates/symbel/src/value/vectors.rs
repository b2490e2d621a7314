//! Vectors: arrays of `f32`, and the types of `glam` and `mint` by way of those.

use symbel_bytecode::TypeId;

use super::{FromScript, ToScript, Value, spelled};
use crate::{Outcome, Scope};

macro_rules! vectors {
    ($($lanes:literal: $($(#[$condition:meta])* $ty:ty),+;)*) => {$($(
        $(#[$condition])*
        const _: () = {
            impl Value for $ty {
                spelled!(concat!("vec", $lanes), usize::div_ceil($lanes, 2));
            }

            impl FromScript for $ty {
                #[inline]
                fn read<S>(_: &mut Scope<'_, S>, _: TypeId, slots: &[u64]) -> Outcome<Self> {
                    Ok(read_lanes::<$lanes, Self>(slots))
                }
            }

            impl ToScript for $ty {
                #[inline]
                fn write<S>(self, _: &mut Scope<'_, S>, _: TypeId, slots: &mut [u64]) -> Outcome {
                    write_lanes::<$lanes>(self, slots);
                    Ok(())
                }
            }
        };
    )+)*};
}

#[inline]
fn read_lanes<const N: usize, V: From<[f32; N]>>(slots: &[u64]) -> V {
    std::array::from_fn(|lane| f32::from_bits((slots[lane / 2] >> (lane % 2 * 32)) as u32)).into()
}

#[inline]
fn write_lanes<const N: usize>(vector: impl Into<[f32; N]>, slots: &mut [u64]) {
    for (slot, pair) in slots.iter_mut().zip(vector.into().chunks(2)) {
        *slot = pair.iter().rfold(0, |word, lane| word << 32 | u64::from(lane.to_bits()));
    }
}

vectors! {
    2: [f32; 2], #[cfg(feature = "glam")] glam::Vec2,
        #[cfg(feature = "mint")] mint::Vector2<f32>, #[cfg(feature = "mint")] mint::Point2<f32>;
    3: [f32; 3], #[cfg(feature = "glam")] glam::Vec3, #[cfg(feature = "glam")] glam::Vec3A,
        #[cfg(feature = "mint")] mint::Vector3<f32>, #[cfg(feature = "mint")] mint::Point3<f32>;
    4: [f32; 4], #[cfg(feature = "glam")] glam::Vec4, #[cfg(feature = "mint")] mint::Vector4<f32>;
}
