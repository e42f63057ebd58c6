//! The castle, made of blocks: a curtain wall with a gate and four towers, and a keep of three floors.

use ae3d::glam::{Vec3, vec3};
use ae3d::stage::{Material, Mesh, Node, Stage};
use ae3d::{Aabb, Error};

/// Where the attackers batter the gate, and what they are after.
pub const GATE: Vec3 = vec3(-60.0, 0.0, 0.0);
pub const BANNER: Vec3 = vec3(0.0, 0.0, 0.0);
const RISER: f32 = 0.25;

fn block(from: [f32; 3], to: [f32; 3]) -> Aabb {
    Aabb::around([from, to].map(Vec3::from))
}

/// Steps from the foot of one corner to the top of the opposite one, which rise along X.
fn stair([x, y, z]: [f32; 3], [top_x, top, far_z]: [f32; 3]) -> impl Iterator<Item = Aabb> {
    let steps = ((top - y) / RISER) as u32;
    let tread = move |step: u32| x + (top_x - x) * step as f32 / steps as f32;
    (0..steps).map(move |step| {
        block([tread(step), y, z], [tread(step + 1), y + RISER * (step + 1) as f32, far_z])
    })
}

pub fn mesh() -> Result<Mesh, Error> {
    let mut blocks = vec![
        block([-60.0, 5.0, -4.0], [-54.0, 7.0, 4.0]),
        block([54.0, 0.0, -60.0], [60.0, 7.0, 60.0]),
        block([14.0, 4.5, -14.0], [40.0, 5.0, 14.0]),
        block([14.0, 9.5, -14.0], [30.0, 10.0, 14.0]),
    ];
    for side in [-1.0, 1.0] {
        let at = |x: f32, y: f32, z: f32| [x, y, z * side];
        blocks.push(block(at(-60.0, 0.0, 4.0), at(-54.0, 7.0, 60.0)));
        blocks.push(block(at(-54.0, 0.0, 54.0), at(54.0, 7.0, 60.0)));
        for x in [-66.0, 58.0] {
            blocks.push(block(at(x, 0.0, 60.0), at(x + 8.0, 14.0, 68.0)));
        }
        for merlon in 0..20 {
            let z = 1.0 + 3.0 * merlon as f32;
            blocks.push(block(at(-60.3, 6.0, z), at(-59.9, 7.7, z + 1.0)));
        }
        blocks.extend(stair(at(-40.0, 0.0, 12.0), at(-54.0, 7.0, 16.0)));

        // The keep stands on pillars, with a stair to each of its floors.
        for (x, top) in [(14.0, 9.5), (28.0, 9.5), (38.0, 4.5)] {
            blocks.push(block(at(x, 0.0, 12.0), at(x + 2.0, top, 14.0)));
        }
        blocks.extend(stair(at(4.0, 0.0, 6.0), at(14.0, 5.0, 10.0)));
    }
    blocks.extend(stair([38.0, 5.0, -2.0], [30.0, 10.0, 2.0]));
    Mesh::blocks(blocks, Material::new([150, 144, 132]))
}

pub fn raise_banner(stage: &mut Stage) -> Result<(), Error> {
    let pole = stage.add_mesh(Mesh::cuboid([0.25, 12.0, 0.25], Material::new([90, 60, 30]))?);
    let cloth = stage.add_mesh(Mesh::cuboid([0.1, 3.0, 5.0], Material::new([30, 70, 220]))?);
    stage.add_scenery(pole, BANNER + Vec3::Y * 6.0)?;
    stage.add(Node::at(BANNER + vec3(0.0, 10.3, 2.6)).mesh(cloth))?;
    Ok(())
}
