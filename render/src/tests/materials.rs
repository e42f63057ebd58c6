//! How a material's maps are laid on a surface, and what they do to its light.

use ae3d_data::{Material, Tangent, Wrap};
use glam::Affine2;

use super::scenery::*;
use super::*;

/// A square from -1 to 1 that faces +Z.
fn sheet(material: Material, texels: &[[u8; 4]]) -> Scenery {
    let row = RgbaImage::from_raw(texels.len() as u32, 1, texels.concat()).unwrap();
    Scenery::default().quad(Vec3::ZERO, Vec3::X, Vec3::Y, material, vec![row])
}

fn seen(scenery: &Scenery, lighting: Lighting) -> HdrImage {
    let mut harness = Harness::with_scenery(scenery, Effects::PLAIN);
    harness.inputs.camera = looking(Vec3::Z * 3.0, Vec3::ZERO);
    harness.inputs.lighting = lighting;
    harness.draw_hdr(&[], 1)
}

#[test]
fn a_map_has_its_own_coordinates_transform_wrap_and_filter() {
    let texels = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]];
    let twice = Affine2::from_scale(Vec2::new(2.0, 1.0));
    let map = TextureMap { transform: twice, nearest: true, ..TextureMap::new(0) };
    let cases = [
        (map, [0, 1, 2, 0, 1, 2]),
        (TextureMap { wrap: [Wrap::Clamp; 2], ..map }, [0, 1, 2, 2, 2, 2]),
        (TextureMap { wrap: [Wrap::Mirror; 2], ..map }, [0, 1, 2, 2, 1, 0]),
        (TextureMap { second_uv: true, ..map }, [2, 1, 0, 2, 1, 0]),
    ];
    let row = RgbaImage::from_raw(3, 1, texels.concat()).unwrap();
    let middle = |case: usize| Vec3::Y * (0.75 - 0.5 * case as f32);
    let mut scenery = Scenery::default();
    for (case, &(map, _)) in cases.iter().enumerate() {
        let glowing = Material { emission: [1.0; 3], emission_texture: Some(map), ..matte() };
        scenery = scenery.quad(middle(case), Vec3::X, Vec3::Y / 4.0, glowing, vec![row.clone()]);
    }
    let hdr = seen(&scenery, darkness());
    for (case, (_, channels)) in cases.into_iter().enumerate() {
        for (stripe, channel) in channels.into_iter().enumerate() {
            for within in [0.1, 0.9] {
                let found = hdr.at(middle(case) + Vec3::X * ((stripe as f32 + within) / 3.0 - 1.0));
                assert!(found.abs_diff_eq(Vec3::AXES[channel], 0.01), "{case}, {stripe}: {found}");
            }
        }
    }
}

#[test]
fn an_occlusion_map_dims_the_skys_light_and_not_the_suns() {
    let occluded = Material {
        occlusion_texture: Some(TextureMap::new(0)),
        occlusion_strength: 0.75,
        ..matte()
    };
    let lighting = Lighting { towards_sun: Vec3::Z, sun: Vec3::X, ambient: Vec3::Y, ..darkness() };
    let hdr = seen(&sheet(occluded, &[[0; 4], [0; 4], [255; 4], [255; 4]]), lighting);
    let share = hdr.at(Vec3::X * -0.5) / hdr.at(Vec3::X * 0.5);
    assert_near(share.x, 1.0, 0.02);
    assert_near(share.y, 0.25, 0.02);
}

#[test]
fn an_unlit_surface_shows_its_albedo_whatever_the_light() {
    let scenery = sheet(Material { unlit: true, ..matte() }, &[[0; 4]]);
    let day = Lighting { towards_sun: Vec3::Z, ambient: Vec3::ONE, emission: 0.1, ..sunshine() };
    for lighting in [darkness(), day] {
        assert_near(seen(&scenery, lighting).at(Vec3::ZERO).y, ALBEDO, 0.01);
    }
}

#[test]
fn a_normal_map_leans_along_its_tangents_and_by_its_scale() {
    let mapped =
        Material { normal_texture: Some(TextureMap::new(0)), normal_scale: 0.5, ..matte() };
    let mut scenery = sheet(mapped, &[[230, 128, 204, 255]]);
    for vertex in &mut scenery.models[0].vertices {
        vertex.tangent = Tangent::new(Vec3::Y, 1.0);
    }
    let towards_sun = vec3(0.0, -0.6, 0.8);
    let found = seen(&scenery, Lighting { towards_sun, ..sunshine() }).at(Vec3::ZERO).y;
    assert_near(found, ALBEDO * vec3(0.0, 0.4, 0.6).normalize().dot(towards_sun), 0.1);
}

#[test]
fn a_street_lamps_bulb_goes_out_by_day() {
    let bulb = sheet(Material { emission: [2.0; 3], nocturnal: true, ..matte() }, &[[255; 4]]);
    let [day, night] =
        [0.0, 1.0].map(|lamps| seen(&bulb, Lighting { lamps, ..darkness() }).at(Vec3::ZERO).y);
    assert_eq!(day, 0.0);
    assert_near(night, 2.0, 0.01);
}

#[test]
fn grass_is_patterned_where_it_is_level_and_grey_rock_where_it_is_steep() {
    let ground = Some(ae3d_data::GroundSurface::Grass);
    let grass = Material { colour: [0.1, 0.3, 0.05, 1.0], ground, ..matte() };
    let sky = Lighting { ambient: Vec3::ONE, ..darkness() };
    let cliff = seen(&sheet(grass.clone(), &[[255; 4]]), sky).at(Vec3::ZERO);
    assert!(cliff.y < cliff.x, "{cliff}");

    let mut harness = Harness::with_scenery(&Scenery::floor(grass), Effects::PLAIN);
    (harness.inputs.camera, harness.inputs.lighting) = (overhead(30.0), sky);
    let meadow = harness.draw_hdr(&[], 1);
    let greens = || (-8..8).map(|x| meadow.at(Vec3::X * x as f32));
    let mean = greens().sum::<Vec3>() / 16.0;
    assert!(mean.y > 1.5 * mean.x && greens().any(|it| (it.y / mean.y - 1.0).abs() > 0.05));
}
