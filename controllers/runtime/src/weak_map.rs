//! Values by key, each for as long as someone holds it.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

pub struct WeakMap<T>(Mutex<HashMap<String, Weak<T>>>);

impl<T> Default for WeakMap<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> WeakMap<T> {
    pub fn get(&self, key: &str, make: impl FnOnce() -> T) -> Arc<T> {
        let mut all = self.0.lock();
        // Only before the map would grow, so that the cost is spread.
        if all.len() == all.capacity() {
            all.retain(|_, value| value.strong_count() > 0);
        }
        let value = all.get(key).and_then(Weak::upgrade).unwrap_or_else(|| Arc::new(make()));
        all.insert(key.into(), Arc::downgrade(&value));
        value
    }
}
