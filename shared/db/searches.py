"""The searches for shows that move, which planning weighs against each other."""

from shared.db import broadcasts
from shared.db.models import Broadcast, Inquiry
from shared.domain.media import SearchResult
from shared.domain.plans import FindShow
from shared.domain.precedents import Precedent
from shared.domain.spans import Span


def during(channel: str, span: Span) -> dict[int, Precedent]:
    """By broadcast, the latest search of each window that overlaps `span`."""
    inquiries = (
        Inquiry.select()
        .join(Broadcast, on=Broadcast.id == Inquiry.broadcast_id)
        .where(broadcasts.reaching(channel, span))
        .order_by(Inquiry.id)
    )
    return {
        inquiry.broadcast_id: Precedent(inquiry.question.search, inquiry.answer)
        for inquiry in inquiries
        if isinstance(inquiry.question, FindShow) and isinstance(inquiry.answer, SearchResult)
    }
