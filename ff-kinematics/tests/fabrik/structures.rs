//! Bases, attachments and trees.

use crate::common::*;

fn limb(direction: Vec3) -> [Bone; 2] {
    [Bone::new(direction, 1.0, Joint::FREE); 2]
}

fn tip_of(figure: &Figure, chain: usize) -> Vec3 {
    figure.bones().iter().rfind(|bone| bone.chain == chain).unwrap().end
}

#[test]
fn a_free_base_is_dragged_behind_the_tip() {
    for joint in [Joint::FREE, Joint::cone(0.4)] {
        let mut chains = Chains::new();
        chains.add_chain(Base::Free(Vec3::ZERO), &[Bone::new(Vec3::X, 1.0, joint); 3]).unwrap();
        let mut figure = Figure::new(chains);
        figure.reach(Vec3::X * 10.0);
        assert_near(figure.bones()[0].start, Vec3::X * 7.0, 1e-4);
        for frame in 0..600 {
            assert!(figure.solve(vec3(10.0, frame as f32 * 0.05, 0.0)).arrived);
        }
        assert!(figure.bones()[2].direction.y > 0.8 && figure.bones()[0].start.y > 26.0);
        figure.posture.set_base(&figure.chains, 0, Vec3::Z, Quat::IDENTITY).unwrap();
        assert_near(figure.bones()[0].start, Vec3::Z, 1e-4);
    }
}

#[test]
fn attached_chains_ride_either_end_and_follow_either_target() {
    let mut chains = Chains::from_bones(Vec3::ZERO, &limb(Vec3::Y)).unwrap();
    let mut alone = Figure::new(chains.clone());
    for socket in [Socket::Start { chain: 0, bone: 1 }, Socket::End { chain: 0, bone: 1 }] {
        chains.add_chain(Base::Attached(socket), &limb(Vec3::X)).unwrap();
    }
    let mut figure = Figure::new(chains);
    let (shared, own) = (vec3(1.0, 1.0, 0.5), vec3(2.0, 1.5, 0.0));
    figure.posture.set_target(2, Target::Own(own)).unwrap();
    assert!(figure.solve(shared).arrived);

    alone.solve(shared);
    let bones = figure.bones();
    assert_eq!(bones[..2], alone.bones());
    assert_near(bones[2].start, bones[1].start, 1e-5);
    assert_near(bones[4].start, bones[1].end, 1e-5);
    assert_near(tip_of(&figure, 1), shared, 2e-4);
    assert_near(tip_of(&figure, 2), own, 2e-4);
}

#[test]
fn an_attached_base_is_limited_in_its_hosts_space_or_the_worlds() {
    let narrow = [Joint::cone_about(Vec3::Y, 0.0), Joint::hinge(Vec3::Z, Vec3::Y, 0.0..=0.0)];
    for (joint, expected) in
        narrow.into_iter().flat_map(|j| [(j, Vec3::NEG_X), (j.in_world(), Vec3::Y)])
    {
        let mut chains = Figure::straight(&[Joint::FREE]).chains;
        let base = Base::Attached(Socket::End { chain: 0, bone: 0 });
        chains.add_chain(base, &[Bone::new(Vec3::Y, 1.0, joint)]).unwrap();
        let mut figure = Figure::new(chains);
        figure.solve(Vec3::Y);
        assert_near(figure.tip(), Vec3::Y + expected, 1e-4);
    }
}

#[test]
fn branches_pull_a_shared_spine() {
    let bones = |direction| [Bone::new(direction, 1.0, Joint::cone(1.7)); 2];
    let mut chains = Chains::from_bones(Vec3::ZERO, &bones(Vec3::Y)).unwrap();
    let chest = Socket::End { chain: 0, bone: 1 };
    // A rider comes between the branches, and the last branch hangs from another.
    let left = chains.add_chain(Base::Branch(chest), &bones(Vec3::X)).unwrap();
    let rider = chains.add_chain(Base::Attached(chest), &bones(Vec3::Y)).unwrap();
    let right = chains.add_chain(Base::Branch(chest), &bones(Vec3::NEG_X)).unwrap();
    let elbow = Base::Branch(Socket::Start { chain: right, bone: 1 });
    let spur = chains.add_chain(elbow, &bones(Vec3::Z)).unwrap();
    let mut figure = Figure::new(chains);
    figure.posture.set_target(rider, Target::None).unwrap();

    for frame in 0..400 {
        // Each is beyond its own arm's reach from the upright spine.
        let sway = vec3((frame as f32 * 0.015).sin() * 0.4, 0.0, 0.0);
        let targets = [
            (left, vec3(1.0, 1.0, 2.8)),
            (right, vec3(-1.0, 1.2, 2.6)),
            (spur, vec3(-0.8, 2.5, 2.7)),
        ];
        for (chain, target) in targets {
            figure.posture.set_target(chain, Target::Own(target + sway)).unwrap();
        }
        assert!(figure.solve(None).arrived);
        for (chain, target) in targets {
            assert_near(tip_of(&figure, chain), target + sway, 2e-4);
        }
        let bones = figure.bones();
        for (child, joint) in
            [(2, bones[1].end), (4, bones[1].end), (6, bones[1].end), (8, bones[7].start)]
        {
            assert_near(bones[child].start, joint, 1e-5);
        }
        assert_near(bones[4].direction, bones[1].direction, 1e-5);
    }
}

#[test]
fn branches_that_cannot_both_arrive_share_the_miss() {
    let mut chains = Chains::from_bones(Vec3::ZERO, &limb(Vec3::Y)).unwrap();
    for side in [Vec3::X, Vec3::NEG_X] {
        chains.add_chain(Base::Branch(Socket::End { chain: 0, bone: 1 }), &limb(side)).unwrap();
    }
    let mut figure = Figure::new(chains);
    figure.posture.set_target(1, Target::Own(vec3(3.0, 1.5, 0.0))).unwrap();
    let report = figure.solve(vec3(-3.0, 1.5, 0.0));
    assert!(!report.arrived && (report.residual - 1.0).abs() < 0.01, "{report:?}");
}

#[test]
fn errors_name_the_chain_and_bone_and_change_nothing() {
    let mut chains = Chains::from_bones(Vec3::ZERO, &limb(Vec3::Y)).unwrap();
    let (before, good, base) = (chains.clone(), limb(Vec3::X)[0], Base::Fixed(Vec3::ZERO));
    let with = |joint| Bone::new(Vec3::X, 1.0, joint);
    for (bad, fault) in [
        (Bone::new(Vec3::X, -1.0, Joint::FREE), Fault::Length),
        (Bone::new(Vec3::X, f32::NAN, Joint::FREE), Fault::Length),
        (Bone::new(Vec3::ZERO, 1.0, Joint::FREE), Fault::Direction),
        (with(Joint::cone(45.0)), Fault::ConeAngle),
        (with(Joint::cone_about(Vec3::NAN, 1.0)), Fault::Axis),
        (with(Joint::FREE.levelled(Vec3::ZERO)), Fault::Axis),
        (with(Joint::hinge(Vec3::Z, Vec3::Z, 0.0..=1.0)), Fault::Reference),
        (with(Joint::hinge(Vec3::Z, Vec3::X, PI..=1.0)), Fault::HingeRange),
        (with(Joint::FREE.with_twist(0.0..=90.0)), Fault::TwistRange),
    ] {
        let error = chains.add_chain(base, &[good, good, bad]).unwrap_err();
        assert!(error.to_string().starts_with("bone 2 of chain 1: "));
        assert_eq!(error, Error::InvalidBone { chain: 1, bone: 2, fault });
    }
    let at = |chain, bone| Base::Branch(Socket::End { chain, bone });
    for (base, count, error) in [
        (base, 0, Error::EmptyChain { chain: 1 }),
        (base, 11, Error::TooManyBones { chain: 1, needed: 13, capacity: 12 }),
        (Base::Free(Vec3::NAN), 1, Error::InvalidBase { chain: 1 }),
        (at(1, 0), 1, Error::NoSuchChain { chain: 1, chain_count: 1 }),
        (at(0, 2), 1, Error::NoSuchBone { chain: 0, bone: 2, bone_count: 2 }),
    ] {
        assert_eq!(chains.add_chain(base, &vec![good; count]), Err(error));
    }
    assert_eq!(chains, before);

    let mut posture = Posture::new(&chains);
    for _ in 1..MAX_TREE_CHAINS {
        chains.add_chain(at(0, 1), &[good]).unwrap();
    }
    assert_eq!(chains.add_chain(at(0, 1), &[good]), Err(Error::TooManyBranches { chain: 8 }));
    assert_eq!(
        posture.solve(&chains, None, &FabrikSettings::default()),
        Err(Error::WrongStructure)
    );
    posture.reset(&chains);
    assert!(posture.solve(&chains, Vec3::ONE, &FabrikSettings::default()).unwrap().arrived);
    let moved = posture.set_base(&chains, 1, Vec3::ZERO, Quat::IDENTITY);
    assert_eq!(moved, Err(Error::BaseIsAttached { chain: 1 }));
}
