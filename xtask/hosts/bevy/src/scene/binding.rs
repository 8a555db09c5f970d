//! Which of a character's descendants are its skeleton and its meshes.

use std::ops::Range;
use std::sync::Arc;

use bevy::asset::AssetPath;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::gltf::GltfMaterialName;
use bevy::mesh::morph::MeshMorphWeights;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use furfiend_kit::ff_rig::Pose;

use super::MeshAssets;
use super::rest::Rest;
use crate::Character;
use crate::fur::CoatMesh;

/// One character's entities.
pub(crate) struct Binding {
    /// One for each joint of the shape.
    pub(crate) nodes: Vec<Entity>,
    /// Whether each of those moves the skin. The rest, such as props, are read and never written.
    pub(crate) moves_skin: Vec<bool>,
    /// The skinned meshes.
    pub(crate) skins: Vec<Entity>,
    /// Each entity with `MorphWeights`, and their place among the shape's.
    pub(crate) morphs: Vec<(Entity, Range<usize>)>,
    /// The weights as they were found.
    pub(crate) morph_weights: Vec<f32>,
    pub(crate) shape: Arc<Shape>,
}

/// All that a model is made from. Characters that are equal in this share their models.
#[derive(Default, PartialEq)]
pub(crate) struct Shape {
    pub(crate) primitives: Vec<Primitive>,
    /// The file of its first skinned mesh.
    pub(crate) file: Option<AssetPath<'static>>,
    pub(crate) names: Vec<String>,
    pub(crate) parents: Vec<i16>,
    pub(crate) rest: Pose,
}

#[derive(PartialEq)]
pub(crate) struct Primitive {
    pub(crate) mesh: AssetId<Mesh>,
    pub(super) material: Option<AssetId<StandardMaterial>>,
    pub(super) name: String,
    pub(super) material_name: String,
    /// The joints that it follows.
    pub(super) nodes: Vec<usize>,
    pub(super) attachment: Attachment,
    pub(super) morphs: Range<usize>,
}

#[derive(PartialEq)]
pub(super) enum Attachment {
    Skinned(AssetId<SkinnedMeshInverseBindposes>),
    /// At this offset from its one joint.
    Rigid(Transform),
}

impl Shape {
    /// What messages call it.
    pub(crate) fn label(&self) -> String {
        self.file.as_ref().map_or_else(|| "a character".into(), AssetPath::to_string)
    }
}

#[derive(QueryData)]
struct NodeData {
    entity: Entity,
    transform: &'static Transform,
    rest: Option<&'static Rest>,
    name: Option<&'static Name>,
    parent: Option<&'static ChildOf>,
    children: Option<&'static Children>,
    mesh: Option<&'static Mesh3d>,
    skin: Option<&'static SkinnedMesh>,
    material: Option<&'static MeshMaterial3d<StandardMaterial>>,
    material_name: Option<&'static GltfMaterialName>,
    morphs: Option<&'static MeshMorphWeights>,
    is_character: Has<Character>,
}

type Node<'a> = NodeDataItem<'a, 'a>;

impl Node<'_> {
    fn rest(&self) -> Transform {
        self.rest.map_or(*self.transform, |rest| rest.0)
    }

    fn name(&self) -> String {
        self.name.map_or_else(String::new, Name::to_string)
    }

    fn parent(&self) -> Option<Entity> {
        self.parent.map(ChildOf::parent)
    }
}

/// The world's entities, as a binding needs them.
#[derive(SystemParam)]
pub(crate) struct Nodes<'w, 's> {
    nodes: Query<'w, 's, NodeData, Without<CoatMesh>>,
    weights: Query<'w, 's, &'static MorphWeights>,
}

impl Nodes<'_, '_> {
    /// Whether the skins, and the joints that move them, are still there.
    pub(super) fn still_has(&self, binding: &Binding) -> bool {
        let joints =
            binding.nodes.iter().zip(&binding.moves_skin).filter(|it| *it.1).map(|it| it.0);
        binding.skins.iter().chain(joints).all(|&entity| self.nodes.contains(entity))
    }

    /// The character below `root`, unless its scene or an asset is still to come.
    pub(super) fn bind(
        &self,
        root: Entity,
        assets: &MeshAssets,
    ) -> Result<Option<Binding>, String> {
        let all = self.below(root);
        let meshes = || all.iter().filter(|node| node.mesh.is_some());
        let skins = Vec::from_iter(meshes().filter_map(|node| Some((node, node.skin?))));
        let Some(&(first, _)) = skins.first() else {
            let cause = "it has no skinned mesh; export it with an armature and weights";
            return if meshes().next().is_some() { Err(cause.into()) } else { Ok(None) };
        };
        let joints =
            HashSet::from_iter(skins.iter().flat_map(|(_, skin)| skin.joints.iter().copied()));
        let (skeleton, moves_skin) = skeleton(&all[1..], &joints)?;
        let indices = HashMap::<_, _>::from_iter(skeleton.iter().map(|node| node.entity).zip(0..));
        let index_of = |entity: Option<Entity>| indices.get(&entity?).copied();

        let mut binding = Binding {
            nodes: skeleton.iter().map(|node| node.entity).collect(),
            moves_skin,
            skins: skins.iter().map(|(node, _)| node.entity).collect(),
            morphs: Vec::new(),
            morph_weights: Vec::new(),
            shape: default(),
        };
        let mut shape = Shape {
            file: first
                .mesh
                .and_then(|mesh| mesh.0.path())
                .map(|path| path.without_label().clone_owned()),
            names: skeleton.iter().map(|node| node.name()).collect(),
            parents: skeleton
                .iter()
                .map(|node| index_of(node.parent()).map_or(-1, |it| it as i16))
                .collect(),
            ..default()
        };
        for Transform { translation, rotation, scale } in skeleton.iter().map(|node| node.rest()) {
            shape.rest.translations.push(translation);
            shape.rest.rotations.push(rotation);
            shape.rest.scales.push(scale);
        }
        for (node, mesh) in meshes().filter_map(|node| Some((node, node.mesh?))) {
            let (nodes, attachment) =
                match (node.skin, index_of(Some(node.entity)), index_of(node.parent())) {
                    (Some(skin), ..) => {
                        let joints = skin.joints.iter().filter_map(|&joint| index_of(Some(joint)));
                        (joints.collect(), Attachment::Skinned(skin.inverse_bindposes.id()))
                    }
                    (None, Some(own), _) => (vec![own], Attachment::Rigid(Transform::IDENTITY)),
                    (None, None, Some(parent))
                        if follows_joint(&skeleton, &shape.parents, parent, &joints) =>
                    {
                        (vec![parent], Attachment::Rigid(node.rest()))
                    }
                    _ => continue,
                };
            if !assets.has(mesh, node.skin, node.material)? {
                return Ok(None);
            }
            // A glTF node's primitives are its children, and the node has the name that people gave it.
            let owner = node
                .parent()
                .filter(|_| node.entity != root)
                .and_then(|it| self.nodes.get(it).ok());
            shape.primitives.push(Primitive {
                mesh: mesh.id(),
                material: node.material.map(|it| it.id()),
                name: owner
                    .filter(|it| it.entity != root)
                    .map_or_else(|| node.name(), |it| it.name()),
                material_name: node.material_name.map_or_else(String::new, |it| it.0.clone()),
                nodes,
                attachment,
                morphs: self.morphs_of(node, &mut binding),
            });
        }
        Ok(Some(Binding { shape: Arc::new(shape), ..binding }))
    }

    /// `root` and its descendants, parents first, without any other character that it carries.
    fn below(&self, root: Entity) -> Vec<Node<'_>> {
        let (mut all, mut waiting) = (Vec::new(), vec![root]);
        while let Some(entity) = waiting.pop() {
            let node = self.nodes.get(entity).ok().filter(|it| entity == root || !it.is_character);
            waiting.extend(node.iter().filter_map(|it| it.children).flat_map(|it| it.iter().rev()));
            all.extend(node);
        }
        all
    }

    /// The place of a mesh's weights among the binding's, which gains them if they are new.
    fn morphs_of(&self, mesh: &Node<'_>, binding: &mut Binding) -> Range<usize> {
        let Some(&MeshMorphWeights::Reference(owner)) = mesh.morphs else { return 0..0 };
        if let Some((_, range)) = binding.morphs.iter().find(|it| it.0 == owner) {
            return range.clone();
        }
        let start = binding.morph_weights.len();
        binding
            .morph_weights
            .extend(self.weights.get(owner).into_iter().flat_map(MorphWeights::weights));
        binding.morphs.push((owner, start..binding.morph_weights.len()));
        start..binding.morph_weights.len()
    }
}

/// The skins' joints and the nodes above, between and below them, and whether each moves a skin.
fn skeleton<'a, 'w>(
    all: &'a [Node<'w>],
    joints: &HashSet<Entity>,
) -> Result<(Vec<&'a Node<'w>>, Vec<bool>), String> {
    let (mut moving, mut carried) = (joints.clone(), HashSet::new());
    for node in all.iter().rev() {
        moving.extend(node.parent().filter(|_| moving.contains(&node.entity)));
    }
    for node in all {
        let is_carried = node.parent().is_some_and(|parent| carried.contains(&parent));
        if joints.contains(&node.entity) || (is_carried && node.mesh.is_none()) {
            carried.insert(node.entity);
        }
    }
    let is_in = |node: &&Node<'_>| moving.contains(&node.entity) || carried.contains(&node.entity);
    let skeleton = Vec::from_iter(all.iter().filter(is_in));
    if skeleton.iter().filter(|node| joints.contains(&node.entity)).count() < joints.len() {
        return Err("a joint of its skin is gone, or is not below it; put the components on the scene's root".into());
    }
    if skeleton.len() > i16::MAX as usize {
        return Err(format!("it has {} nodes, and the limit is {}", skeleton.len(), i16::MAX));
    }
    let moves_skin = skeleton.iter().map(|node| moving.contains(&node.entity)).collect();
    Ok((skeleton, moves_skin))
}

/// Whether a node of the skeleton is a skin's joint, or hangs from one.
fn follows_joint(
    skeleton: &[&Node<'_>],
    parents: &[i16],
    node: usize,
    joints: &HashSet<Entity>,
) -> bool {
    std::iter::successors(Some(node), |&node| usize::try_from(parents[node]).ok())
        .any(|node| joints.contains(&skeleton[node].entity))
}
