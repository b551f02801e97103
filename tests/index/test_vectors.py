import numpy as np

from jujiao.index.vectors import Segment, nearest, rows_of


def test_the_bits_lead_to_nearly_all_of_the_exact_neighbours(tmp_path):
    chance = np.random.default_rng(0)
    vectors = chance.normal(size=(300, 128))[chance.integers(300, size=30_000)] + 0.5
    vectors = (vectors + chance.normal(size=vectors.shape)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    rows = rows_of([(id, 0, 1) for id in range(len(vectors))], vectors)
    Segment.of(rows[100:]).save(tmp_path / "segment.npy")
    segments = [Segment.load(tmp_path / "segment.npy")]
    kept = 0
    for query in vectors[:20]:
        found = nearest(segments, rows[:100], query, 10)
        kept += len({id for _, id, _, _ in found} & set(np.argsort(vectors @ query)[-10:]))
        assert 0.99 < found[0][0] < 1.01
    assert kept >= 190
