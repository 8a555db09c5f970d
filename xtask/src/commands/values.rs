//! How the layers below spell their choices on the command line.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::checks::c::Part;
use crate::checks::fuzz::Target;
use crate::demo::looping_gif::ReadmeGif;
use crate::demo::scenes::SceneKind;
use crate::demo::stage::Shot;

impl ValueEnum for Shot {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let help = match self {
            Self::Full => "The whole character, from in front and to one side",
            Self::Face => "Close on the head",
            Self::Flank => "Side on, close on the trunk",
        };
        Some(PossibleValue::new(self.name()).help(help))
    }
}

impl ValueEnum for SceneKind {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let help = match self {
            Self::Idle => "The character stands, or loops its clip, with the idle on top",
            Self::Walk => "The cat walks, turns, trots and stops, steered by motion matching",
            Self::Hit => "The character is struck, flinches and recovers",
            Self::Shove => "The character is shoved, and catches itself or falls and gets up",
            Self::Ragdoll => "The character goes limp and falls",
            Self::Slope => {
                "The character stands on uneven ground, and its head follows a moving point"
            }
            Self::Ik => {
                "A gallery of chains, trees and an upper body that follow moving targets, in a lap of 6 s"
            }
            Self::Crowd => {
                "Many cats roam in lanes, each with its own seed, and with less fur the further it is"
            }
        };
        Some(PossibleValue::new(self.name()).help(help))
    }
}

impl ValueEnum for ReadmeGif {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let help = match self {
            Self::Idle => "The whole cat, for 13.2 s",
            Self::Blink => "Its face, for one breath and a blink",
        };
        Some(PossibleValue::new(self.name()).help(help))
    }
}

impl ValueEnum for Target {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let help = match self {
            Self::Bvh => "BVH, read and written",
            Self::Gltf => "glTF rigs and meshes",
            Self::Groom => "Baked grooms",
            Self::Database => "Baked motion databases and indices",
            Self::GroomFile => "Groom settings, with their curves and masks",
            Self::Fbx => "FBX rigs and meshes",
            Self::RigFile => "Rig files, and the anatomy that they correct",
            Self::Clip => "Packed clips and baked skeletons",
        };
        Some(PossibleValue::new(self.name()).help(help))
    }
}

impl ValueEnum for Part {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()).alias(self.crate_name()))
    }
}
