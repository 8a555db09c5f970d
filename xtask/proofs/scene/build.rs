//! Bakes the assets on the machine that compiles, so that the target only has to borrow them.

use std::path::PathBuf;
use std::{env, fs};

use creature::assets::{self, Result};

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    let body = assets::body()?;
    let groom = assets::groom(&body)?;
    fs::write(out.join("groom.bin"), groom.as_bytes())?;
    fs::write(out.join("wave.bin"), assets::wave()?.as_bytes())?;
    fs::write(out.join("database.bin"), assets::database()?.as_bytes())?;

    // The rest becomes Rust source. `Debug` prints a float so that it reads back to the same bits.
    let (mesh, fur) = (body.skin.mesh(), groom.view());
    let mut source = String::new();
    for (name, count) in [
        ("VERTICES", mesh.positions.len()),
        ("SKIN_TABLE_LEN", body.skin.view().source().table_len()),
        ("CAPSULE_COUNT", body.capsules.len()),
        ("FUR_STATE_LEN", fur.state_len()),
        ("GUIDES", fur.guide_count()),
        ("GUIDE_POINTS", fur.guide_point_count()),
        ("STRAND_POINTS", fur.strand_point_count()),
    ] {
        source += &format!("pub const {name}: usize = {count};\n");
    }
    for (name, element, values) in [
        ("POSITIONS", "Vec3", format!("{:?}", mesh.positions)),
        ("NORMALS", "Vec3", format!("{:?}", mesh.normals)),
        ("TRIANGLES", "[u32; 3]", format!("{:?}", mesh.triangles)),
        ("SKIN_JOINTS", "[u16; 4]", format!("{:?}", mesh.joints)),
        ("SKIN_WEIGHTS", "[f32; 4]", format!("{:?}", mesh.weights)),
        ("CAPSULES", "JointCapsule", format!("{:?}", body.capsules)),
        ("RESTING_CAPSULES", "(Vec3, Vec3, f32)", format!("{:?}", body.resting)),
        ("POINT_COUNTS", "u32", format!("{:?}", groom.point_counts())),
        ("FUR_WIDTHS", "f32", format!("{:?}", groom.widths())),
        ("FUR_COLOURS", "Vec3", format!("{:?}", groom.colours())),
    ] {
        let values = values.replace("Vec3(", "vec3(");
        source += &format!("pub static {name}: &[{element}] = &{values};\n");
    }
    Ok(fs::write(out.join("baked.rs"), source)?)
}
