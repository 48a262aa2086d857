use std::time::Duration;

use crate::objects::*;

const KINDS: Kinds = &[capo_kinds::cluster::setup];

fn ready(spec: Value) -> Scenario {
    Scenario {
        kinds: KINDS,
        given: namespace,
        objects: cluster("c", spec),
        verify: |kit| assert!(is_ready(kit, "OpenStackCluster", "c")),
    }
}

mod behind_a_load_balancer {
    use super::*;

    standing_checks!(|| Scenario {
        verify: |kit| {
            let (floating, cluster) = (only(kit, "floatingips"), stored(kit, "OpenStackCluster", "c"));
            assert_eq!(floating["port_id"], only(kit, "loadbalancers")["vip_port_id"]);
            assert_eq!(cluster["spec"]["controlPlaneEndpoint"]["host"], floating["floating_ip_address"]);
        },
        ..ready(public())
    });
}

mod with_a_name_and_a_key {
    use super::*;

    standing_checks!(|| Scenario {
        verify: |kit| {
            assert_eq!(only(kit, "recordsets")["records"], json!([only(kit, "ports")["fixed_ips"][0]["ip_address"]]));
            assert_eq!(stored(kit, "OpenStackCluster", "c")["status"]["sshKey"]["name"], only(kit, "keypairs")["name"]);
        },
        given: with_zone,
        ..ready(
            json!({"apiServer": {"fixedIP": null, "virtualIP": {}, "dns": {"name": "api.lab.test"}}, "managedSSHKey": {}})
        )
    });
}

mod with_a_bastion {
    use super::*;

    standing_checks!(|| Scenario {
        verify: |kit| assert_eq!(
            stored(kit, "OpenStackCluster", "c")["status"]["bastion"]["id"],
            only(kit, "servers")["id"]
        ),
        ..ready(json!({"bastion": {"spec": hardware()}}))
    });
}

#[test]
fn a_hanging_cloud_holds_up_no_other_tenant() {
    let time_beside = |hanging: usize| {
        let mut kit = Kit::new(KINDS);
        namespace(&mut kit);
        kit.apply(&[secret("slow", "slow")]);
        // Logins work, so that the clusters hang in their own requests and not all in one.
        kit.set_rule(|call| (call.project == "slow" && !call.is("POST", "/auth/tokens")).then_some(Fault::Hang));
        for index in 0..hanging {
            kit.apply(&cluster(&format!("slow-{index}"), json!({"identityRef": {"name": "slow"}})));
        }
        kit.run_for(Duration::from_secs(1));
        kit.apply(&cluster("c", json!({})));
        let time = kit.until(|kit| is_ready(kit, "OpenStackCluster", "c"));
        assert!(!is_ready(&kit, "OpenStackCluster", "slow-0"));
        time
    };
    let (alone, beside) = (time_beside(0), time_beside(70));
    assert!(
        beside <= alone + Duration::from_millis(200),
        "{beside:?} beside the hanging clusters, and {alone:?} alone"
    );
}

#[test]
fn a_load_balancer_that_never_builds_is_made_again_three_times() {
    let mut kit = Kit::new(KINDS);
    namespace(&mut kit);
    kit.world(|world| world.cloud.project("p").failing.push("loadbalancers"));
    kit.apply(&cluster("c", public()));
    kit.until(|kit| kit.complaints().concat().contains("as were the 3 before it"));
    kit.run_for(Duration::from_secs(3600));
    assert_eq!(stored(&kit, "OpenStackCluster", "c")["spec"]["controlPlaneEndpoint"], Value::Null);
    assert_eq!(count(&kit, "POST", "/loadbalancers"), 4);

    let failed = only(&kit, "loadbalancers");
    kit.world(|world| {
        world.cloud.project("p").failing.clear();
        world.cloud.project("p").model.delete("loadbalancers", text(&failed["id"]));
    });
    kit.until(|kit| is_ready(kit, "OpenStackCluster", "c"));
    only(&kit, "floatingips");
}

#[test]
fn a_create_that_never_arrived_is_looked_for_and_then_sent_again() {
    let mut kit = Kit::new(KINDS);
    namespace(&mut kit);
    kit.set_rule(|call| call.is("POST", "/subnets").then_some(Fault::Refuse(503)));
    kit.apply(&cluster("c", json!({})));
    kit.until(|kit| kit.complaints().concat().contains("WaitingForUnansweredRequest"));
    kit.set_rule(|_| None);
    assert!(kit.until(|kit| is_ready(kit, "OpenStackCluster", "c")) > Duration::from_secs(25));
    assert_eq!(count(&kit, "POST", "/subnets"), 2);
}

#[test]
fn a_name_that_someone_else_has_is_taken_over_only_when_the_user_says_so() {
    let mut kit = Kit::new(KINDS);
    with_zone(&mut kit);
    let theirs = json!({"name": "api.lab.test.", "type": "A", "records": ["127.0.0.1"]});
    kit.world(|world| world.cloud.project("p").model.create("recordsets", Some("zone"), theirs));
    let objects = cluster("c", json!({"apiServer": {"dns": {"name": "api.lab.test"}}}));
    kit.apply(&objects);
    kit.settle();
    assert!(kit.complaints()[0].contains("NotOwned") && kit.writes().iter().all(|call| !call.is_to_cloud()));
    kit.apply(&[with(
        objects[0].clone(),
        json!({"metadata": {"annotations": {"capo-rs.cluster.x-k8s.io/adopt": "true"}}}),
    )]);
    kit.settle();
    assert_eq!((kit.complaints().len(), &only(&kit, "recordsets")["records"]), (0, &json!(["127.0.0.9"])));
}
