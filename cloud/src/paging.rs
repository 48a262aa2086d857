//! Reads every page of a list, or fails: a partial list is never returned.

use std::collections::HashSet;

use jiff::Timestamp;
use reqwest::Url;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::client::Client;
use crate::error::{Error, Result};
use crate::request::Query;

const PAGE_LIMIT: usize = 1000;
/// For all pages together.
const SIZE_LIMIT: usize = 128 << 20;

impl Client {
    pub async fn list<T: DeserializeOwned>(&self, query: &Query) -> Result<Vec<T>> {
        Ok(self.dated_list(query).await?.0)
    }

    /// The items, and the cloud's time when it answered the first page.
    pub(crate) async fn dated_list<T: DeserializeOwned>(&self, query: &Query) -> Result<(Vec<T>, Option<Timestamp>)> {
        let plural = query.collection.plural;
        let (mut items, mut date, mut visited) = (Vec::new(), None, HashSet::new());
        let (mut request, mut size) = (query.request(), 0);
        while visited.len() < PAGE_LIMIT && visited.insert(request.query.clone()) {
            let reply = self.send(&request).await?;
            size += reply.size;
            if size > SIZE_LIMIT {
                return Err(Error::unreadable(
                    &format!("a list of {plural}"),
                    format_args!("it is over {} MiB", SIZE_LIMIT >> 20),
                ));
            }
            let page: Vec<T> = reply.field(plural)?;
            date = date.or(reply.date);
            let link = next_link(&reply.body, plural).filter(|_| !page.is_empty());
            items.extend(page);
            match link {
                Some(link) => request.query = next_query(query.filters(), link)?,
                None if reply.body["truncated"] == true => {
                    return Err(Error::unreadable(
                        &format!("a list of {plural}"),
                        "Keystone's list_limit cut it short",
                    ));
                }
                None => return Ok((items, date)),
            }
        }
        Err(Error::unreadable(&format!("a list of {plural}"), "its pages repeat or do not end"))
    }
}

fn next_link<'a>(body: &'a Value, plural: &str) -> Option<&'a str> {
    let listed = || body.get(format!("{plural}_links"))?.as_array()?.iter().find(|link| link["rel"] == "next");
    listed().map_or(body.get("next").or(body.pointer("/links/next")), |link| link.get("href"))?.as_str()
}

/// A link may be relative, name an inner host, or leave out our filters. Only its query is used, on top of ours.
fn next_query(filters: &[(String, String)], link: &str) -> Result<Vec<(String, String)>> {
    let url = Url::parse("http://localhost").and_then(|base| base.join(link));
    let url = url.map_err(|problem| Error::unreadable("a link to the next page", problem))?;
    // Octavia with no maximum writes a limit that it then refuses.
    let pairs =
        url.query_pairs().into_owned().filter(|(key, value)| (key.as_str(), value.as_str()) != ("limit", "None"));
    let added = pairs.filter(|(key, _)| filters.iter().all(|(ours, _)| ours != key));
    Ok(filters.iter().cloned().chain(added).collect())
}
