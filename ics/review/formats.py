"""A review as JSON, as annotated PGN and as lines of text."""

from collections.abc import Iterator, Mapping
from typing import Any

import chess

from ics.review.review import PHASES, Review, ReviewedMove, Summary
from ics.review.search import Evaluation
from ics.rules.pgn import PgnWriter, time_comment
from ics.rules.scores import MATE, describe_score, mate_in
from ics.runtime.workload import paced

Json = dict[str, Any]

MARKS = {"inaccuracy": ("?!", "$6"), "mistake": ("?", "$2"), "blunder": ("??", "$4")}


def score_json(score: int) -> Json:
    return {"mate": mate} if (mate := mate_in(score)) else {"cp": score}


def evaluation_json(evaluation: Evaluation | None) -> Json | None:
    if evaluation and not evaluation.line:
        return {"result": {MATE: "1-0", -MATE: "0-1"}.get(evaluation.score, "1/2-1/2")}
    return evaluation and score_json(evaluation.score)


async def as_json(review: Review) -> Json:
    opening = review.record.opening()
    found: Json = {
        "opening": dict(zip(("eco", "name"), opening or (None, None), strict=True)),
        "start": evaluation_json(review.scores[0]) if review.scores else None,
        "moves": [_move_json(move) async for move in paced(review.moves)],
    }
    async for color in paced(chess.COLORS):
        phases = {phase: _summary_json(review.summary(color, phase)) for phase in PHASES}
        found[chess.COLOR_NAMES[color]] = {
            "name": review.record.sides[color].name,
            **_summary_json(review.summary(color)),
            "phases": phases,
        }
    return found


def _move_json(move: ReviewedMove) -> Json:
    thought, best = move.thought, move.before.line[:1] if move.before else ()
    return {
        "ply": move.ply + 1,
        "san": move.san,
        "best": next(iter(move.line), None),
        "bestUCI": next(iter(best), None),
        "line": move.line if move.judgement else [],
        "judgement": move.judgement,
        "loss": round(move.loss, 3),
        "score": evaluation_json(move.after),
        "phase": move.phase,
        "seconds": move.played.spent / 1000,
        "engine": thought
        and thought._asdict() | {"score": score_json(thought.score * (1 if move.color else -1))},
    }


def _summary_json(summary: Summary) -> Json:
    moves, accuracy, average, judgements = summary
    return {"moves": moves, "accuracy": accuracy, "averageLoss": average, **judgements}


async def as_pgn(review: Review, tags: Mapping[str, str], result: str) -> str:
    record, position = review.record, review.record.terms.start()
    opening = record.opening()
    named = {"ECO": opening.eco, "Opening": opening.name} if opening else {}
    writer = PgnWriter(
        record.terms.variant, record.terms.fen, {**tags, **named, "Annotator": "Bach"}
    )
    timed = any(ply.clock for ply in record.plies)
    async for index, ply in paced(enumerate(record.plies)):
        position.push(ply.move)
        move = review.moves[index] if index < len(review.moves) else None
        notes = [*(_notes(move) if move else ()), *[time_comment("clk", ply.clock)] * timed]
        notes += [time_comment("emt", ply.spent)] * bool(ply.spent)
        mark = MARKS[move.judgement][1] if move and move.judgement else ""
        writer.add_move(f"{position.diagram.san} {mark}".strip(), " ".join(notes))
        if move and mark:
            writer.add_variation(move.line)
    return writer.finish(result)


def _notes(move: ReviewedMove) -> Iterator[str]:
    if move.judgement:
        yield f"{move.judgement.capitalize()}. {move.line[0]} was best."
    if thought := move.thought:
        score = describe_score(thought.score * (1 if move.color else -1))
        yield f"Its engine: {score}/{thought.depth}, {thought.nodes} nodes."
    if move.after and move.after.line:
        mate = mate_in(move.after.score)
        yield f"[%eval {f'#{mate}' if mate else f'{move.after.score / 100:.2f}'}]"


def as_lines(review: Review) -> Iterator[str]:
    """Without a heading."""
    if opening := review.record.opening():
        yield f"Opening: {opening}"
    yield f"{'':6}{'?!':>4}{'?':>4}{'??':>4}  Accuracy (average loss)"
    yield f"{'':20}" + "".join(f"{title:12}" for title in ("whole game", *PHASES)).rstrip()
    for color in chess.COLORS:
        parts = [review.summary(color, phase) for phase in (None, *PHASES)]
        counts = "".join(f"{count:4}" for count in parts[0].judgements.values())
        figures = (f"{s.accuracy:.0f}% ({s.average_loss})" if s.moves else "-" for s in parts)
        name = chess.COLOR_NAMES[color].capitalize()
        yield f"{name:6}{counts}  {''.join(f'{each:12}' for each in figures)}".rstrip()
    marked = [move for move in review.moves if move.judgement]
    if marked:
        yield ""
        yield f"{'Move':16}{'Before':>7}{'After':>7}{'Its own':>8}{'Time':>7}  Better"
    for move in marked:
        assert move.before and move.after and move.judgement
        after = describe_score(move.after.score) if move.after.line else "over"
        own = describe_score(move.thought.score * (1 if move.color else -1)) if move.thought else ""
        time = f"{move.played.spent / 1000:.1f}s" if move.played.spent else ""
        yield (
            f"{f'{move.label} {move.san}{MARKS[move.judgement][0]}':16}"
            f"{describe_score(move.before.score):>7}{after:>7}{own:>8}{time:>7}"
            f"  {' '.join(move.line[:6])}"
        )
