"""The peers that are Python libraries: programs.py CLOCK FUNCTION ARGUMENT...

Each prints its answer as Gatefold does, and writes to CLOCK what its work took.
Starting Python, importing the library and printing are not counted.
"""

import json
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

WORDS = """
SELECT word, count(*) AS count FROM (
    SELECT unnest({words}) AS word
    FROM read_csv(?, columns = {{'line': 'VARCHAR'}}, delim = e'\\x01', quote = '',
                  escape = '', header = false, auto_detect = false)
) GROUP BY word ORDER BY count DESC, word {limit}
"""

PRICES = """
SELECT cut AS key, count(*) AS count, sum(price) AS total, max(price) AS highest
FROM read_csv(?) WHERE price >= 0 GROUP BY cut ORDER BY cut
"""

TPCH_Q1 = """
SELECT l_returnflag AS flag, l_linestatus AS status,
    sum(l_quantity) AS quantity, sum(l_extendedprice) AS price,
    sum(l_extendedprice * (1 - l_discount)) AS discounted,
    sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) AS charge,
    avg(l_quantity)::DECIMAL(18, 6) AS mean_quantity,
    avg(l_extendedprice)::DECIMAL(18, 6) AS mean_price,
    avg(l_discount)::DECIMAL(18, 6) AS mean_discount, count(*) AS count
FROM {read}(?) WHERE l_shipdate <= DATE '1998-09-02' GROUP BY ALL ORDER BY flag, status
"""

TPCH_Q6 = """
SELECT sum(l_extendedprice * l_discount) AS value FROM {read}(?)
WHERE l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01'
    AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24
"""

TPCH_Q14 = """
SELECT (100 * sum(CASE WHEN p_type LIKE 'PROMO%' THEN l_extendedprice * (1 - l_discount) ELSE 0 END)
    / sum(l_extendedprice * (1 - l_discount)))::DECIMAL(18, 6) AS value
FROM read_parquet(?), read_parquet(?)
WHERE l_partkey = p_partkey
    AND l_shipdate >= DATE '1995-09-01' AND l_shipdate < DATE '1995-10-01'
"""

LARGEST_SUMS = """
SELECT key, sum(v) AS value FROM read_parquet(?)
GROUP BY key ORDER BY value DESC, key LIMIT 10
"""


@contextmanager
def timed() -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    Path(sys.argv[1]).write_text(json.dumps({"seconds": wall, "cpu_seconds": cpu}))


def show(*rows: Iterable[object]) -> None:
    for row in rows:
        print(*row, sep="\t")


def query(text: str, *paths: str) -> None:
    import duckdb

    threads = os.environ["OMP_NUM_THREADS"]
    config = {"threads": threads, "autoinstall_known_extensions": False}
    database = duckdb.connect(config=config)
    database.execute("SET enable_progress_bar = false")
    # The first query with a parameter imports further modules.
    database.execute("SELECT ?", [""]).fetchall()
    with timed():
        rows = database.execute(text, paths).fetchall()
    show([column[0] for column in database.description], *rows)


def duckdb_cheapest_words(path: str) -> None:
    """DuckDB's fastest word count, which leaves punctuation on the words."""
    query(WORDS.format(words="string_split(lower(line), ' ')", limit="LIMIT 10"), path)


def duckdb_exact_words(path: str) -> None:
    words = r"regexp_extract_all(nfc_normalize(lower(line)), '[\p{L}\p{M}]+')"
    query(WORDS.format(words=words, limit=""), path)


def duckdb_prices(path: str) -> None:
    query(PRICES, path)


def polars_prices(path: str) -> None:
    import polars

    price = polars.col("price")
    with timed():
        groups = polars.scan_csv(path).filter(price >= 0).group_by(key="cut")
        totals = groups.agg(count=polars.len(), total=price.sum(), highest=price.max())
        table = totals.sort("key").collect(engine="streaming")
    show(table.columns, *table.rows())


def reader_of(path: str) -> str:
    """The name of DuckDB's function that reads this file."""
    return f"read_{Path(path).suffix.removeprefix('.')}"


def duckdb_q1(path: str) -> None:
    query(TPCH_Q1.format(read=reader_of(path)), path)


def duckdb_q6(path: str) -> None:
    query(TPCH_Q6.format(read=reader_of(path)), path)


def duckdb_q14(items: str, parts: str) -> None:
    query(TPCH_Q14, items, parts)


def duckdb_largest_sums(path: str) -> None:
    query(LARGEST_SUMS, path)


def polars_q1(path: str) -> None:
    """Dates stay text, which Polars compares faster than it parses them."""
    import polars

    quantity, price = polars.col("l_quantity"), polars.col("l_extendedprice")
    discount = polars.col("l_discount")
    discounted = price * (1 - discount)
    with timed():
        items = polars.scan_csv(path).filter(polars.col("l_shipdate") <= "1998-09-02")
        totals = items.group_by(flag="l_returnflag", status="l_linestatus").agg(
            quantity=quantity.sum(),
            price=price.sum(),
            discounted=discounted.sum(),
            charge=(discounted * (1 + polars.col("l_tax"))).sum(),
            mean_quantity=quantity.mean(),
            mean_price=price.mean(),
            mean_discount=discount.mean(),
            count=polars.len(),
        )
        table = totals.sort("flag", "status").collect(engine="streaming")
    show(table.columns, *table.rows())


def polars_q6(path: str) -> None:
    import polars

    date, discount = polars.col("l_shipdate"), polars.col("l_discount")
    with timed():
        items = polars.scan_csv(path).filter(
            date >= "1994-01-01",
            date < "1995-01-01",
            discount.is_between(0.05, 0.07),
            polars.col("l_quantity") < 24,
        )
        total = items.select(value=(polars.col("l_extendedprice") * discount).sum())
        table = total.collect(engine="streaming")
    show(table.columns, *table.rows())


def polars_largest_sums(path: str) -> None:
    import polars

    value = polars.col("v").cast(polars.UInt64)
    with timed():
        sums = polars.scan_parquet(path).group_by("key").agg(value=value.sum())
        largest = sums.sort("value", "key", descending=[True, False]).head(10)
        table = largest.collect(engine="streaming")
    show(table.columns, *table.rows())


def show_clusters(centres: Any, labels: Any) -> None:
    import numpy

    sizes = numpy.bincount(labels, minlength=len(centres))
    show(["cluster", "size", *range(centres.shape[1])])
    show(*([at, sizes[at], *centre] for at, centre in enumerate(centres.tolist())))


def sklearn_kmeans(path: str, init: str, rounds: str) -> None:
    import numpy
    from sklearn.cluster import KMeans

    points, start = numpy.load(path), numpy.load(init)
    model = KMeans(len(start), init=start, n_init=1, max_iter=int(rounds), tol=0)
    with timed():
        model.fit(points)
    show_clusters(model.cluster_centers_, model.labels_)


def faiss_kmeans(path: str, init: str, rounds: str) -> None:
    import faiss
    import numpy

    points, start = numpy.load(path), numpy.load(init)
    # By default, faiss would train on only a sample of the points.
    everything = {"max_points_per_centroid": len(points), "min_points_per_centroid": 1}
    model = faiss.Kmeans(start.shape[1], len(start), niter=int(rounds), **everything)
    with timed():
        model.train(points, init_centroids=start)
    show_clusters(model.centroids, model.assign(points)[1])


def pillow_histogram(path: str) -> None:
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None
    with timed():
        counts = Image.open(path).histogram()
    show(["value", "red", "green", "blue"])
    show(*([value, *counts[value::256]] for value in range(256)))


def numpy_regress(path: str) -> None:
    """Fits the last column by the normal equations, which are faster than `lstsq`."""
    import numpy

    with timed():
        table = numpy.load(path)
        terms = numpy.column_stack([numpy.ones(len(table)), table])
        products = terms.T @ terms
        inverse = numpy.linalg.inv(products[:-1, :-1])
        estimates = inverse @ products[:-1, -1]
        residual = products[-1, -1] - estimates @ products[:-1, -1]
        errors = numpy.sqrt(inverse.diagonal() * residual / (len(table) - len(inverse)))
    names = ["intercept", *range(len(inverse) - 1)]
    show(["term", "estimate", "std_error"], *zip(names, estimates, errors))


def numpy_pca(path: str) -> None:
    import numpy

    with timed():
        variances, vectors = numpy.linalg.eigh(numpy.cov(numpy.load(path).T))
    show(["component", "variance", "ratio", *range(len(variances))])
    for at, (variance, vector) in enumerate(zip(variances[::-1], vectors.T[::-1]), 1):
        loadings = vector * numpy.sign(max(vector, key=abs))
        show([at, variance, variance / variances.sum(), *loadings])


def numpy_matmul(left: str, right: str) -> None:
    import numpy

    with timed():
        product = numpy.load(left) @ numpy.load(right)
    numpy.save(sys.stdout.buffer, product)


if __name__ == "__main__":
    globals()[sys.argv[2]](*sys.argv[3:])
