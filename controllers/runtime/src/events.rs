//! What a reconcile tells of its work: events, the log, and the journal that a plan shows.

use capo_cloud::Verb;
use kube::runtime::events::{Event, EventType, Recorder};

use crate::journal::{Journal, Sent};
use crate::reconcile::Reconcile;

/// The API server's limit for an event's note.
const NOTE_LIMIT: usize = 1024;

impl Reconcile {
    /// Creates come in runs, so they share an event, which is named after the last.
    pub fn note_sent(&self, sent: Sent, request_id: Option<&str>) {
        let (verb, request) = (sent.action.verb, request_id.map(|id| format!(" (request id {id})")));
        let reason = format!("Successful{verb:?}{}", sent.action.kind);
        let mut note = format!("{}{}", sent.action, request.unwrap_or_default());
        tracing::info!(reason, "{note}");
        let mut journal = self.journal.lock();
        journal.sent.push(sent);
        if verb != Verb::Create {
            return self.publish(EventType::Normal, reason, note);
        }
        match journal.creates.take() {
            Some((_, earlier)) if earlier.len() + note.len() + 2 <= NOTE_LIMIT => note = format!("{earlier}; {note}"),
            Some((reason, earlier)) => self.publish(EventType::Normal, reason, earlier),
            None => {}
        }
        journal.creates = Some((reason, note));
    }

    pub(crate) fn publish_creates(&self) {
        if let Some((reason, note)) = self.journal.lock().creates.take() {
            self.publish(EventType::Normal, reason, note);
        }
    }

    /// The writes to the cloud and the warnings since the last call, for a plan to show.
    pub fn take_journal(&self) -> (Vec<Sent>, Vec<String>) {
        let Journal { sent, warnings, .. } = std::mem::take(&mut *self.journal.lock());
        (sent, warnings)
    }

    /// For a lasting state that holds nothing up. Saying it on every reconcile would make idle reconciles write.
    pub fn warn_once(&self, reason: &str, note: impl ToString) {
        let note = note.to_string();
        if self.memory.lock().warned.insert(note.clone()) {
            self.event(EventType::Warning, reason.into(), note);
        }
    }

    /// Logs and publishes an event.
    pub fn event(&self, kind: EventType, reason: String, note: String) {
        match kind {
            EventType::Normal => tracing::info!(reason, "{note}"),
            EventType::Warning => {
                tracing::warn!(reason, "{note}");
                self.journal.lock().warnings.push(note.clone());
            }
        }
        self.publish(kind, reason, note);
    }

    /// An event that cannot be sent fails nothing.
    fn publish(&self, kind: EventType, reason: String, mut note: String) {
        note.truncate(note.floor_char_boundary(NOTE_LIMIT));
        let event = Event { type_: kind, action: reason.clone(), reason, note: Some(note), secondary: None };
        // A shared recorder keeps every recent event, and looks through them all for each new one.
        let recorder = Recorder::new(self.context.client.clone(), self.context.reporter.clone());
        let reference = self.reference.clone();
        tokio::spawn(async move {
            if let Err(error) = recorder.publish(&event, &reference).await {
                tracing::debug!(%error, "cannot publish an event");
            }
        });
    }
}
