//! Which members a managed etcd should have next. No I/O.

use capo_api::blueprint::etcd::{Member, Members, Stage};
use jiff::{SignedDuration, Timestamp};

pub struct Wanted<'a> {
    pub size: usize,
    pub settings: &'a str,
    pub may_roll: bool,
    /// How long a new member may take, and how long one may be unhealthy. With none it is never given up.
    pub patience: [Option<SignedDuration>; 2],
    /// Makes a member for an address.
    pub new: &'a dyn Fn(usize) -> Member,
}

/// `is_healthy` is what etcd says, and `is_lost` whether a member's server is gone.
pub fn next(
    members: &Members,
    wanted: &Wanted<'_>,
    is_healthy: impl Fn(&Member) -> bool,
    is_lost: impl Fn(&Member) -> bool,
    now: Timestamp,
) -> Members {
    let mut next = members.clone();
    for member in &mut next.current {
        (member.stage, member.unhealthy_since) = match is_healthy(member) {
            true => (Stage::Joined, None),
            false => (member.stage, member.unhealthy_since.or(Some(now))),
        };
    }
    let (count, is_outdated) = (next.current.len(), |member: &Member| member.settings != wanted.settings);
    let healthy = next.current.iter().filter(|it| is_healthy(it)).count();
    let place = if healthy == count {
        // One more member first, so that there are never fewer than were asked for.
        let outdated = next.current.iter().take(wanted.size).position(is_outdated).filter(|_| wanted.may_roll);
        match count.cmp(&(wanted.size + usize::from(outdated.is_some()))) {
            _ if !next.retired.is_empty() => None,
            std::cmp::Ordering::Less => Some(count),
            std::cmp::Ordering::Equal => outdated,
            std::cmp::Ordering::Greater => Some(count - 1),
        }
    } else {
        let is_given_up = |member: &Member| {
            let patience = wanted.patience[usize::from(member.stage == Stage::Joined)];
            let is_late =
                member.unhealthy_since.zip(patience).is_some_and(|(since, most)| now.duration_since(since) >= most);
            let is_needless = member.stage < Stage::Joined && !member.is_initial && is_outdated(member);
            !is_healthy(member) && (is_late || is_needless || is_lost(member))
        };
        // etcd takes one learner at a time.
        let learner = next.current.iter().position(|it| it.stage < Stage::Joined && !it.is_initial);
        let voters = count - usize::from(learner.is_some());
        let mut candidates = (0..count).filter(|index| learner.is_none_or(|it| it == *index));
        candidates.find(|index| is_given_up(&next.current[*index])).filter(|_| 2 * healthy > voters)
    };
    let Some(place) = place else { return next };
    next.retired.extend(next.current.get(place).map(|old| old.name.clone()));
    match place {
        _ if place == count => next.current.push((wanted.new)(place)),
        _ if place == count - 1 && place >= wanted.size => drop(next.current.pop()),
        _ => next.current[place] = (wanted.new)(place),
    }
    next
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A member is `n` if new, `o` if outdated, `u` if unhealthy, `x` if lost, or `l` while it learns.
    fn after(given: &str, size: usize, minutes: i64) -> String {
        let member = |code: char| Member {
            name: code.into(),
            settings: if code == 'o' { "old" } else { "new" }.into(),
            stage: if code == 'l' { Stage::Created } else { Stage::Joined },
            unhealthy_since: Some(Timestamp::UNIX_EPOCH),
            is_initial: false,
        };
        let members = Members { current: given.chars().map(member).collect(), ..Members::default() };
        let patience = [10, 5].map(|it| Some(SignedDuration::from_mins(it)));
        let wanted = Wanted { size, settings: "new", may_roll: true, patience, new: &|_| member('+') };
        let now = Timestamp::UNIX_EPOCH + SignedDuration::from_mins(minutes);
        let next = next(&members, &wanted, |it| "no".contains(&it.name), |it| it.name == "x", now);
        next.current.iter().map(|it| it.name.as_str()).collect()
    }

    #[test]
    fn a_roll_adds_a_member_first_and_scaling_goes_one_at_a_time() {
        let steps = ["ooo", "oool", "ooon", "loon", "noon", "nnon", "nnnn", "nnn"].map(|it| after(it, 3, 0));
        assert_eq!(steps, ["ooo+", "oool", "+oon", "loon", "n+on", "nn+n", "nnn", "nnn"]);
        assert_eq!([after("nnn", 5, 0), after("nnnnn", 3, 0)], ["nnn+", "nnnn"]);
    }

    #[test]
    fn a_member_is_given_up_when_lost_or_late_and_only_with_a_quorum() {
        assert_eq!(
            ["nxn", "nun", "xxn", "xnxnn", "lnxnn"].map(|it| after(it, it.len(), 4)),
            ["n+n", "nun", "xxn", "+nxnn", "lnxnn"]
        );
        assert_eq!(
            [after("nun", 3, 5), after("nln", 3, 5), after("nln", 3, 10), after("uun", 3, 99)],
            ["n+n", "nln", "n+n", "uun"]
        );
    }
}
