//! Subports and QoS policies.

use crate::objects::*;

fn given(kit: &mut Kit) {
    namespace(kit);
    kit.apply(&cluster("c", json!({})));
    for (name, shared) in [("gold", true), ("twice", true), ("twice", false)] {
        make(kit, "policies", json!({"name": name, "shared": shared, "is_preset": true}));
    }
}

fn trunked(subports: Value) -> Vec<Value> {
    machine("m", json!({"ports": [{"trunk": true, "qosPolicy": {"filter": {"name": "gold"}}, "subports": subports}]}))
}

fn scenario() -> Scenario {
    let second = json!({"segmentationID": 20, "nameSuffix": "storage", "qosPolicy": {"filter": {"name": "twice", "shared": false}}});
    Scenario {
        kinds: CORE,
        given,
        objects: trunked(json!([{"segmentationID": 10}, second])),
        verify: |kit| {
            let port = |name: &str| kit.resources("ports").into_iter().find(|it| it["name"] == name).unwrap();
            let tagged =
                |name, id| json!({"port_id": port(name)["id"], "segmentation_type": "vlan", "segmentation_id": id});
            assert_eq!(only(kit, "trunks")["sub_ports"], json!([tagged("m-0-10", 10), tagged("m-0-storage", 20)]));
            assert_eq!(only(kit, "servers")["networks"], json!([{"port": port("m-0")["id"]}]));
            let [parent, plain, storage] =
                ["m-0", "m-0-10", "m-0-storage"].map(|name| port(name)["qos_policy_id"].clone());
            assert!(parent.is_string() && plain.is_null() && storage.is_string() && storage != parent);
        },
    }
}

standing_checks!(scenario);

#[test]
fn a_subport_that_someone_else_has_added_is_released() {
    let mut kit = scenario().built();
    let (theirs, trunk) = (make(&kit, "ports", json!({"name": "theirs", "network_id": "other"})), only(&kit, "trunks"));
    let added = json!({"port_id": theirs["id"], "segmentation_type": "vlan", "segmentation_id": 30});
    change(&kit, "trunks", &trunk, json!({"sub_ports": ([items(&trunk["sub_ports"]), &[added]].concat())}));
    kit.delete(&scenario().objects[1..]);
    kit.settle();
    assert_eq!((&only(&kit, "ports")["id"], kit.resources("trunks").len()), (&theirs["id"], 0));
}

#[test]
fn mistakes_are_refused_with_their_fields_before_anything_is_made() {
    let policy = |name| json!([{"segmentationID": 1, "qosPolicy": {"filter": {"name": name}}}]);
    for (subports, lacking, words) in [
        (
            json!([{"segmentationID": 7}, {"segmentationID": 7}]),
            "",
            "spec.ports[0].subports[1].segmentationID: an earlier",
        ),
        (json!([{"segmentationID": 4095}]), "", "subports[0].segmentationID: 4095 is not between 1 and 4094"),
        (policy("none"), "", "subports[0].qosPolicy: no QoS policy matches"),
        (policy("twice"), "", "subports[0].qosPolicy: 2 QoS policies match"),
        (json!([]), "qos", "spec.ports[0].qosPolicy: this cloud's Neutron has no QoS policies"),
        (json!([]), "trunk", "spec.ports[0].trunk: this cloud's Neutron has no trunks"),
    ] {
        let mut kit = Kit::new(CORE);
        given(&mut kit);
        kit.world(|world| {
            let model = &mut world.cloud.project("p").model;
            model.ids_where("extensions", "alias", lacking).iter().for_each(|id| model.delete("extensions", id));
        });
        kit.apply(&trunked(subports));
        kit.settle();
        assert_complains(&kit, &[words]);
        assert_eq!(kit.resources("ports"), [Value::Null; 0]);
    }
}
