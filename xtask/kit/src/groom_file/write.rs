//! Writes a groom file.

use ff_strands::GroomSettings;

use super::{GroomFile, VERSION};

impl GroomFile {
    /// The text of a file with one coat, which is fitted to the body as the usual one is. The settings are
    /// for a model of size 1, and [`GroomSettings::fitted`] with `skin_colour` gives the usual coat itself.
    pub fn text_of(settings: &GroomSettings, skin_colour: bool) -> String {
        let GroomSettings {
            guide_count,
            strand_count,
            points_per_guide,
            length,
            lift,
            clump,
            guides_per_tuft,
            curl,
            curl_turns,
            kink,
            frizz,
            variation,
            root_width,
            tip_width,
            root_colour,
            tip_colour,
            ..
        } = *settings;
        format!(
            "version = {VERSION}
unit = \"size\"

[[groom]]
name = \"coat\"
fit = true
leave_bare = true
guide_count = {guide_count}
strand_count = {strand_count}
points_per_guide = {points_per_guide}
length = {length}
lift = {lift}
clump = {clump}
guides_per_tuft = {guides_per_tuft}
curl = {curl}
curl_turns = {curl_turns}
kink = {kink}
frizz = {frizz}
variation = {variation}
root_width = {root_width}
tip_width = {tip_width}
skin_colour = {skin_colour}
root_colour = {root_colour}
tip_colour = {tip_colour}
"
        )
    }
}
