"""Putting one broadcast to the planning rules, and noting what they decide."""

from dataclasses import replace

from shared.db import broadcasts, bulk, events, orders, recordings
from shared.db.jobs import Kind, Request
from shared.db.models import Broadcast, Event, Inquiry, Place, State
from shared.domain import verdicts
from shared.domain.outputs import Order
from shared.domain.plans import Case, Listen, Mandate, Plan, Question, as_found, latest
from shared.domain.spans import intersect
from shared.domain.time import MINUTE, Instant
from shared.mediums import medium_of
from shared.settings import Channel
from workers.classification import archive_changes, dossiers, preserving
from workers.classification.dossiers import Dossier
from workers.classification.surroundings import Surroundings


class Planner:
    """Changes the broadcasts' rows, and collects the jobs and log entries that go with the changes."""

    def __init__(self, channel: Channel, outside: Surroundings, now: Instant) -> None:
        self.channel, self.medium, self.outside, self.now = channel, medium_of(channel), outside, now
        self.requests: list[Request] = []
        self.log: list[Event] = []

    def consider(self, dossier: Dossier) -> None:
        broadcast = dossier.broadcast
        broadcast.replan_at, broadcast.held = None, False
        if broadcast.slot.fault:
            return
        if found := self.outside.found.get(broadcast.id):
            dossier.files += archive_changes.catalogue(self.channel, broadcast, found)
        case = self._case(dossier)
        outcome = [] if self._must_wait(dossier, case.mandate) else self.medium.plan(case)
        if not isinstance(outcome, Plan):
            self._ask(dossier, outcome)
            broadcast.held = True
            return
        fresh = self._qualified(outcome, dossier, case.mandate)
        if self._needs_archive_as_source(dossier, fresh) and preserving.preserve(self.channel, broadcast):
            broadcast.held = True
            return
        self._adopt(dossier, case, *self._decide(dossier, case, fresh))

    def _case(self, dossier: Dossier) -> Case:
        broadcast, mandate = dossier.broadcast, self._mandate(dossier)
        # After an override is undone, what it had put in place has no claim to stay.
        serving = (
            broadcast.plan.recordings if broadcast.plan and broadcast.plan.mandate == mandate.key else ()
        )
        usable = [
            recording
            for recording in dossier.nearby
            if recording.id == mandate.replacement
            or (mandate.replacement is None and recording.pinned_to is None)
        ]
        answers = {inquiry.question: inquiry.answer for inquiry in dossier.inquiries if inquiry.answered}
        offered = dossiers.candidates(usable, self.channel, serving)
        return Case(broadcast.slot, offered, self.channel.rules, mandate, answers, dossier.precedents)

    def _mandate(self, dossier: Dossier) -> Mandate:
        """A replacement that proves to be no recording is withdrawn, and stays listed as a problem."""
        mandate = broadcasts.mandate(dossier.overrides)
        unusable = {
            each.id for each in dossier.nearby if each.state in (State.BAD, State.FAILED, State.INCOMPLETE)
        }
        plan = dossier.broadcast.plan
        if mandate.replacement not in unusable or (plan and plan.mandate == mandate.key):
            return mandate
        for override in dossier.overrides:
            if override.recording_id == mandate.replacement:
                override.withdrawn = True
                self._note(
                    dossier.broadcast, "problem", "the replacement is unusable, so its override is withdrawn"
                )
        bulk.save(dossier.overrides)
        return self._mandate(dossier)

    def _must_wait(self, dossier: Dossier, mandate: Mandate) -> bool:
        """For recordings that are about to be measured or matched."""
        broadcast = dossier.broadcast
        zone = broadcast.reach.widened(broadcasts.nearness(self.channel) if broadcast.slot.open_ended else 0)
        return any(
            recording.state in recordings.UNMEASURED or not recording.matched
            if recording.id == mandate.replacement
            else (recording.state == State.NEW or not recording.matched) and recording.span.overlaps(zone)
            for recording in dossier.nearby
            if recording.place != Place.GONE
        )

    def _ask(self, dossier: Dossier, questions: list[Question]) -> None:
        asked = {inquiry.question: inquiry for inquiry in dossier.inquiries}
        for question in questions:
            if isinstance(question, Listen):
                self.requests.append(Request(Kind.LISTEN, question.recording))
            else:
                inquiry = asked.get(question) or Inquiry.create(
                    broadcast_id=dossier.broadcast.id, question=question
                )
                self.requests.append(Request(Kind.STUDY, inquiry.id))

    def _qualified(self, plan: Plan, dossier: Dossier, mandate: Mandate) -> Plan:
        """With its overrides, and waiting for a file that is still being written if that could improve it."""
        slot = dossier.broadcast.slot
        zone = dossier.broadcast.reach.widened(MINUTE if slot.open_ended else 0)
        is_growing = any(each.state == State.GROWING and each.span.overlaps(zone) for each in dossier.nearby)
        if is_growing and (plan.gaps or plan.dead_air or slot.open_ended):
            plan = replace(
                plan, waits_until=latest([plan.waits_until, self.now + self.channel.settle + MINUTE])
            )
        if mandate.key:
            plan = replace(plan, mandate=mandate.key, displaces=mandate.replacement is not None)
        return plan

    def _needs_archive_as_source(self, dossier: Dossier, fresh: Plan) -> bool:
        """Before an override or a repair displaces files that their sources might not make again."""
        broadcast, old = dossier.broadcast, dossier.broadcast.plan
        if not (broadcast.archived and old and old.cuts) or old.mandate:
            return False
        could_repair = intersect(fresh.covered, old.gaps + old.dead_air)
        return bool(fresh.mandate or (could_repair and not _is_intact(old, dossier)))

    def _decide(self, dossier: Dossier, case: Case, fresh: Plan) -> tuple[Plan, Order | None]:
        broadcast = dossier.broadcast
        due = verdicts.archive_from(fresh, case)
        is_due = due is not None and due <= self.now
        if not is_due:
            broadcast.replan_at = due or (fresh.waits_until if (fresh.waits_until or 0) > self.now else None)
        is_ordered = not is_due and verdicts.is_ordered(fresh, case.mandate)
        fresh = replace(fresh, accepted=True) if is_ordered and case.mandate.accepted else fresh
        archivable = is_due or is_ordered
        standing = self._standing(dossier)
        if self._keeps_found_files(dossier, case.mandate, standing, archivable):
            found = as_found(broadcast.slot.span)
            return found, Order(found, ())
        if standing and standing.plan.cuts and not _is_lost(standing, dossier, fresh if archivable else None):
            intact = _is_intact(standing.plan, dossier)
            terms = {"archivable": archivable, "intact": intact, "accepted": case.mandate.accepted}
            if not verdicts.supersedes(fresh, standing.plan, **terms, tolerance=self.channel.tolerance):
                return standing.plan, self._renewed(standing, dossier, intact)
        return fresh, self._order(fresh, dossier) if archivable else None

    def _standing(self, dossier: Dossier) -> Order | None:
        """The order that is archived, or on its way with all that it needs."""
        broadcast, order = dossier.broadcast, dossier.broadcast.order
        if order and (
            broadcast.archived or _is_intact(order.plan, dossier) or orders.master(order.plan, dossier.files)
        ):
            return order
        return broadcast.previous

    def _keeps_found_files(
        self, dossier: Dossier, mandate: Mandate, standing: Order | None, archivable: bool
    ) -> bool:
        """What is lacking is made beside such files, unless they are a television episode's own TS."""
        found = [file.location for file in dossier.files if file.foreign]
        if not found or mandate.replacement is not None:
            return False
        if self.medium.archives_sources and any(location.lower().endswith(".ts") for location in found):
            return True
        is_own = archivable or (standing and standing.plan.cuts and not standing.plan.displaces)
        return dossier.broadcast.id in self.outside.closed or not is_own

    def _order(self, plan: Plan, dossier: Dossier) -> Order:
        slot = dossier.broadcast.slot
        sources = [
            each.measurement for each in dossier.nearby if each.measurement and each.id in plan.recordings
        ]
        return Order(plan, self.medium.outputs(slot, plan, self.outside.formats[slot.show], sources))

    def _renewed(self, standing: Order, dossier: Dossier, intact: bool) -> Order:
        """Formats that the settings have gained are added. Those that they have lost stay archived."""
        if not intact and (
            self.channel.recordings == "mp3rec" or not orders.master(standing.plan, dossier.files)
        ):
            return standing
        lacking = orders.missing(standing, dossier.files)
        kept = {output.format: output for output in standing.outputs if output not in lacking}
        wanted = {output.format: output for output in self._order(standing.plan, dossier).outputs}
        return Order(standing.plan, tuple((wanted | kept).values()))

    def _adopt(self, dossier: Dossier, case: Case, plan: Plan, order: Order | None) -> None:
        broadcast, before = dossier.broadcast, dossier.broadcast.order
        if _gist(plan, order) != _gist(broadcast.plan, before) and (plan.cuts or order or before):
            self._note(broadcast, "planned", "; ".join(plan.reasons) + ("" if order else "; not archived"))
        if order != before:
            broadcast.previous = (before if broadcast.archived else broadcast.previous) if order else None
            broadcast.archived = False
            if broadcast.failed:
                broadcasts.forgive([broadcast.id])
                broadcast.failed = False
        elif order and orders.missing(order, dossier.files) and _can_make(plan, dossier):
            broadcast.archived = False
        broadcasts.settle(broadcast, self.channel, plan, order.outputs if order else None, case.mandate)
        is_unread = any(
            each.state == State.FAILED and each.span.overlaps(plan.span) for each in dossier.nearby
        )
        is_broken = order and broadcast.archived and orders.missing(order, dossier.files)
        if (is_broken or (is_unread and not order)) and not case.mandate.dismissed:
            broadcast.status = "failed"
        if dossier.files or dossier.overrides or order or dossier.nearby:
            self.requests += orders.next_jobs(broadcast, dossier.files)

    def _note(self, broadcast: Broadcast, action: str, reason: str) -> None:
        self.log.append(events.event(action, broadcasts.title(broadcast, self.channel), reason, broadcast.id))


def _gist(plan: Plan | None, order: Order | None) -> object:
    return plan and (plan.span, plan.cuts, plan.review, order is not None)


def _is_intact(plan: Plan, dossier: Dossier) -> bool:
    """Whether every recording of the plan is still there, and as it was."""
    at_hand = (each for each in dossier.nearby if each.state == State.READY and each.place != Place.GONE)
    return {(cut.recording, cut.digest) for cut in plan.cuts} <= {(each.id, each.digest) for each in at_hand}


def _is_lost(standing: Order, dossier: Dossier, substitute: Plan | None) -> bool:
    """Files of it have vanished for good, and either none is left or another plan is as good."""
    lacking = orders.missing(standing, dossier.files)
    if not lacking or _can_make(standing.plan, dossier):
        return False
    is_as_good = substitute is not None and substitute.shortfall <= standing.plan.shortfall
    return is_as_good or len(lacking) == len(standing.outputs) or standing.plan.whole


def _can_make(plan: Plan, dossier: Dossier) -> bool:
    return bool(orders.master(plan, dossier.files)) or _is_intact(plan, dossier)
