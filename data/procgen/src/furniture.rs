//! The small things of a street. Each stands over the origin, and faces +Z.

use ae3d_core::colour::to_linear;
use ae3d_data::{Cone, Light, Model};
use glam::{Vec3, vec3};

use crate::quads::{QuadMaterial, QuadMeshBuilder};
use crate::textures::MaterialKind;
use crate::{ModelWithLights, WHITE};

const IRON: QuadMaterial = QuadMaterial::new(MaterialKind::Iron, [70, 76, 78]);
pub(crate) const LAMP_METRES: f32 = 6.2;
pub(crate) const SODIUM: [u8; 3] = [255, 190, 116];
pub(crate) const MERCURY: [u8; 3] = [196, 230, 222];

/// The unit cube, from the origin to (1, 1, 1).
pub(crate) fn cube() -> Model {
    let mut quads = QuadMeshBuilder::default();
    quads.cuboid([0.0; 3], [1.0; 3], QuadMaterial::new(MaterialKind::Matt, WHITE));
    quads.finish(&[])
}

/// A street lamp that reaches over the road. Without a colour it has failed.
pub(crate) fn lamp(colour: Option<[u8; 3]>) -> ModelWithLights {
    let mut quads = QuadMeshBuilder::default();
    let profile = [[0.0, 0.13], [0.16, 0.12], [0.19, 0.075], [1.0, 0.045]];
    quads.lathe([Vec3::ZERO, Vec3::Y * 5.3], &profile, 8, IRON.detail());
    quads.bar([0.0; 3], [0.0, 5.3, 0.0], 0.07, IRON.coarse());
    let arm = [[5.28, 0.0], [5.7, 0.14], [5.98, 0.5], [6.12, 1.0], [6.14, 1.6]];
    for pair in arm.windows(2) {
        quads.bar(
            [0.0, pair[0][0], pair[0][1]],
            [0.0, pair[1][0], pair[1][1]],
            0.04,
            IRON.up_to(1),
        );
    }
    // All of the head is within the distance at which a lamp's own parts cast no shadow.
    let position = vec3(0.0, 5.98, 1.85);
    quads.lathe(
        [position + Vec3::Y * 0.06, position + Vec3::Y * 0.24],
        &[[0.0, 0.0], [0.0, 0.3], [0.6, 0.24], [1.0, 0.0]],
        10,
        IRON.up_to(1),
    );
    let bowl = colour.map_or(QuadMaterial::new(MaterialKind::DarkGlass, [90, 90, 84]), |colour| {
        QuadMaterial::new(MaterialKind::Lamp, colour)
    });
    quads.lathe(
        [position - Vec3::Y * 0.07, position + Vec3::Y * 0.06],
        &[[0.0, 0.0], [0.35, 0.14], [1.0, 0.2]],
        8,
        bowl,
    );
    let light = colour.map(|[red, green, blue]| Light {
        position,
        intensity: to_linear([red, green, blue, 255]).truncate() * 110.0,
        range: 19.0,
        cone: Some(Cone { direction: Vec3::NEG_Y, inner_radians: 0.4, outer_radians: 1.38 }),
        shadows: true,
        nocturnal: true,
    });
    ModelWithLights { model: quads.finish(&[0.04, 0.3]), lights: light.into_iter().collect() }
}

pub(crate) fn bench() -> ModelWithLights {
    let mut quads = QuadMeshBuilder::default();
    seat(&mut quads);
    quads.finish(&[0.05]).into()
}

fn seat(quads: &mut QuadMeshBuilder) {
    let wood = QuadMaterial::new(MaterialKind::Planks, [124, 92, 62]);
    for slat in [0.0, 0.15, 0.3] {
        quads.cuboid([-0.9, 0.43, slat - 0.17], [0.9, 0.47, slat - 0.04], wood);
        quads.cuboid([-0.9, 0.55 + slat, -0.25], [0.9, 0.67 + slat, -0.21], wood);
    }
    for x in [-0.75, 0.7] {
        quads.cuboid([x, 0.0, -0.29], [x + 0.05, 0.97, -0.25], IRON.detail());
        quads.cuboid([x, 0.0, 0.2], [x + 0.05, 0.38, 0.25], IRON.detail());
        quads.cuboid([x, 0.38, -0.25], [x + 0.05, 0.43, 0.25], IRON.detail());
    }
}

/// A bus shelter, with sides of glass and a tube that still burns.
pub(crate) fn shelter() -> ModelWithLights {
    const TUBE: [u8; 3] = [190, 226, 255];
    let mut quads = QuadMeshBuilder::default();
    seat(&mut quads);
    quads.cuboid([-1.65, 2.4, -0.6], [1.65, 2.5, 0.8], IRON);
    quads.cuboid([-0.7, 2.35, 0.05], [0.7, 2.4, 0.12], QuadMaterial::new(MaterialKind::Neon, TUBE));
    let posts = [[-1.55, 0.55], [-1.55, -0.5], [0.0, -0.5], [1.55, -0.5], [1.55, 0.55]];
    for [x, z] in posts {
        quads.cuboid([x - 0.035, 0.0, z - 0.035], [x + 0.035, 2.4, z + 0.035], IRON);
    }
    for pair in posts.windows(2) {
        let corner = |post: usize, y| vec3(pair[post][0], y, pair[post][1]);
        let glass = QuadMaterial::new(MaterialKind::ClearGlass, [150, 186, 180]).detail();
        quads.quad([corner(0, 0.2), corner(1, 0.2), corner(1, 2.3), corner(0, 2.3)], glass);
    }
    let light = Light {
        position: vec3(0.0, 2.2, 0.1),
        intensity: vec3(1.5, 2.3, 3.0),
        range: 7.0,
        cone: Some(Cone { direction: Vec3::NEG_Y, inner_radians: 1.0, outer_radians: 1.7 }),
        shadows: false,
        nocturnal: true,
    };
    ModelWithLights { model: quads.finish(&[0.08]), lights: vec![light] }
}
