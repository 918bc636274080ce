"""Declares fields and an attribute as a developer would. Run, it prints what reaches the snapshot."""

import sys
from importlib.machinery import SourceFileLoader

DECLARATIONS = {
    "    value: Annotated[float, _VALUE]\n": ""
    '    stake: Annotated[float, Meta(gt=0), Column("<f8", "bet")] = 1.0\n'
    "    occasion: Annotated[Id | None, Column(TEXT)] = None\n",
    '    unlisted: Unlisted = "unseen"\n': ""
    '    effort: Annotated[int, Meta(ge=0, lt=2**31), Column("<i4")] = 3\n'
    "    occasion: Annotated[Id | None, Column(TEXT)] = None\n",
    '    """Set by `engine.raters.write_attributes`."""\n': "    from typing import Annotated\n"
    "    from reputation.events.fields import Column\n"
    '    staff: Annotated[bool, Column("?")] = False\n',
}


def declare():
    unedited = SourceFileLoader.get_code

    def get_code(loader, name):
        if name not in ("reputation.events.types", "reputation.model.attributes"):
            return unedited(loader, name)
        source = loader.get_source(name)
        for line, added in DECLARATIONS.items():
            source = source.replace(line, line + added)
        return compile(source, loader.path, "exec")

    SourceFileLoader.get_code = get_code


def carry(path):
    import msgspec
    import numpy as np

    from reputation.engine import Engine
    from reputation.files import read_logs
    from reputation.model.admission import decode_batch
    from reputation.scoring.shortcut import final_ratings
    from state import packing
    from stream_app.ledger.records import Events, Round
    from tests.stream_app.ledger.test_replica import STARS, through_the_ledger

    (log,) = read_logs(path, repeats="latest")
    messages = [
        *map(msgspec.json.encode, log.as_events()),
        b'{"rater": "cy", "item": "a", "value": 3, "stake": 4}',
        b'{"rater": "cy", "item": "a", "value": 3, "stake": 9, "time": -5}',
        b'{"rater": "di", "item": "a", "value": 3, "stake": -1}',
    ]
    batch, _, rejections = decode_batch(messages, np.zeros(len(messages)), now=0)
    (record,) = through_the_ledger(Events(batch, Round(0, {}, STARS, 0)))
    engine, restored = Engine(), Engine()
    engine.apply(record.batch, STARS)
    engine.raters.write_attributes(np.array([1]), {"staff": True})
    packing.restore(restored, packing.compress(packing.take_unsaved(engine)))
    restored.reindex()
    snapshot, from_file = restored.snapshot("default"), final_ratings(log, STARS)[0]
    print(from_file.stake.tolist(), snapshot.stake.tolist(), snapshot.raters.staff.tolist(), len(rejections))


if __name__ == "__main__":
    declare()
    carry(sys.argv[1])
