use capo_cloud::neutron::{NETWORKS, Network};
use capo_cloud::nova::Server;
use capo_cloud::{Instant, Watcher};
use futures::future::join_all;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::mock::*;

#[tokio::test]
async fn readers_share_one_list_and_a_short_one_proves_nothing() {
    let mut lists = [json!([{"id": "a"}, {"id": "b"}]), json!([])].into_iter();
    let mock = Mock::start(move |call| match call.path.as_str() {
        "/v2.0/networks/a" => reply(200, json!({"network": {"id": "a"}})),
        "/v2.0/networks/b" => reply(404, json!({"NeutronError": {"type": "NetworkNotFound", "message": "gone"}})),
        _ => reply(200, json!({"networks": lists.next()?})),
    })
    .await;
    let project = mock.project().await;
    let (table, began) = (project.table::<Network>(), Instant::now());
    let ids = async |since| {
        table.select(&project.client, since, |_| true).await.unwrap().iter().map(|it| it.id.clone()).collect::<String>()
    };
    assert_eq!(join_all((0..20).map(|_| ids(began))).await, ["ab"; 20]);
    assert_eq!(mock.paths(), ["/v2.0/networks?project_id=p"]);
    assert_eq!(ids(Instant::now()).await, "a");
}

#[tokio::test]
async fn a_list_in_flight_does_not_undo_a_write() {
    let mock = Mock::start(|_| reply(200, json!({"networks": [{"id": "deleted"}]}))).await;
    let project = mock.project().await;
    let table = project.table::<Network>();
    let write = async {
        table.store(serde_json::from_value(json!({"id": "created"})).unwrap());
        table.remove("deleted");
    };
    let (found, ()) = tokio::join!(biased; table.select(&project.client, Instant::now(), |_| true), write);
    assert_eq!(found.unwrap().iter().map(|it| it.id.as_str()).collect::<Vec<_>>(), ["created"]);
}

#[tokio::test]
async fn the_observer_asks_for_changes_and_wakes_only_their_watchers() {
    let server = |id, status| json!({"id": id, "status": status});
    let mock = Mock::start(move |call| match call.path.contains("changes-since") {
        false => reply(200, json!({"servers": [server("a", "BUILD"), server("b", "BUILD")]})),
        true => reply(200, json!({"servers": [server("a", "BUILD"), server("b", "A STATE OF THE FUTURE")]})),
    })
    .await;
    let project = mock.project().await;
    let (table, (sender, mut woken)) = (project.table::<Server>(), mpsc::unbounded_channel());
    let mut watchers = Vec::new();
    for server in table.select(&project.client, Instant::now(), |_| true).await.unwrap() {
        let (sender, id) = (sender.clone(), server.id.clone());
        watchers.push(Watcher::new(&project.client, move || sender.send(id.clone()).unwrap()));
        table.watch(&server, watchers.last().unwrap());
    }
    assert_eq!(woken.recv().await.unwrap(), "b");
    assert!(woken.is_empty());
}

#[tokio::test]
async fn a_cached_lookup_is_used_only_while_it_is_enough() {
    let mock = Mock::start(|_| reply(200, json!({"networks": []}))).await;
    let (project, began) = (mock.project().await, Instant::now());
    for (enough, calls) in [(true, 1), (true, 1), (false, 2)] {
        project.lookup::<Value>(&NETWORKS.list(), began, |_| enough).await.unwrap();
        assert_eq!(mock.paths().len(), calls);
    }
}

#[tokio::test]
async fn a_server_that_is_deleted_before_it_has_a_host_is_asked_for() {
    let mock = Mock::start(|call| match call.path.ends_with("/servers/a") {
        true => reply(404, json!({"itemNotFound": {"message": "gone"}})),
        false => reply(200, json!({"servers": []})),
    })
    .await;
    let project = mock.project().await;
    let table = project.table::<Server>();
    table.select(&project.client, Instant::now(), |_| true).await.unwrap();
    table.store(Server {
        id: "a".into(),
        status: "BUILD".into(),
        task_state: Some("deleting".into()),
        ..Default::default()
    });
    assert_eq!(table.get(&project.client, Instant::now(), "a").await.unwrap(), None);
}
