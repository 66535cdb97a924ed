"""How files are taken in, and at what cost: `python -m benchmarks.knowledge_ingestion DATA`."""

import argparse
import json
import random
import time
from contextlib import suppress
from pathlib import Path

import psutil

from apps.core.text import sentences
from benchmarks.harness import Client, Organization, served, summary
from benchmarks.knowledge import new_collection, search, settled
from benchmarks.knowledge_cases.cases import squad
from tests.support.documents import pdf

WORDS_A_PAGE = 500
PAUSE_SECONDS = 0.1
LAST_WORDS = "The lighthouse keeper of Varnholm retired in 1931."


def check_manifest(organization: Organization, folder: Path) -> None:
    slug, right = new_collection(organization), 0
    path = f"/collections/{slug}/documents"
    rows = [json.loads(line) for line in (folder / "manifest.jsonl").read_text().splitlines()]
    for row in rows:
        file = folder / row["file"]
        sent = organization.upload(path, file.name, file.read_bytes())
        document = settled(organization, slug, sent)
        if document["status"] == "ready" and row["expect"] == "text":
            text = organization.get(f"{path}/{document['id']}/text")["text"]
            is_right = row["phrase"] in " ".join(text.split())
        else:
            is_right = row["expect"] == "refuse" and bool(document["error"])
        right += is_right
        if not is_right:
            print(f"Not as expected: {row['file']}")
    print(f"{right} of {len(rows)} files give what the manifest expects")


def long_pdf(text: str, count: int) -> bytes:
    """Sentences in random order, so that no two windows are alike."""
    pool, chance = sentences(text.encode("cp1252", "ignore").decode("cp1252")), random.Random(count)
    pages = []
    for _ in range(count):
        page = ""
        while len(page.split()) < WORDS_A_PAGE - 50:
            page += " ".join(chance.sample(pool, 4)) + "\n\n"
        pages.append(page)
    pages[-1] += LAST_WORDS
    print(f"{count} pages of {sum(len(page.split()) for page in pages) // count} words")
    return pdf(pages)


def context_time(agent: Client) -> float:
    time.sleep(PAUSE_SECONDS)
    agent.post("/context", {"person": "ana", "message": "Where should I eat tonight?"})
    return agent.milliseconds


def megabytes(worker: psutil.Process) -> float:
    total = 0
    for process in (worker, *worker.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6


def ingest(organization: Organization, agent: Client, worker: psutil.Process, file: bytes) -> None:
    slug = new_collection(organization)
    path, reader = f"/collections/{slug}/documents", organization.agent(knowledge=[slug])
    started, times, peak = time.perf_counter(), [], 0.0
    document = organization.upload(path, "long.pdf", file)
    while document["status"] in ("queued", "processing"):
        for _ in range(5):
            times.append(context_time(agent))
            peak = max(peak, megabytes(worker))
        document = organization.get(f"{path}/{document['id']}")
    found = search(reader, "When did the lighthouse keeper of Varnholm retire?")
    if not any("1931" in each["text"] for each in found):
        raise RuntimeError(f"The last page was not found: {document}")
    print(f"  searchable in {time.perf_counter() - started:.1f} s, as {document['chunks']} chunks")
    organization.upload(path, "long.pdf", file)
    print(f"  the same bytes again: {organization.milliseconds:.0f} ms")
    print(f"  worker and child: at most {peak:.0f} MB resident")
    print(f"  /context meanwhile: {summary(times)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder that holds qa/ and documents/.")
    parser.add_argument("--pages", type=int, nargs="*", default=[100, 1_000])
    options = parser.parse_args()
    text = " ".join(" ".join(squad(options.data).documents.values()).split())
    with served() as server:
        organization = server.organization()
        check_manifest(organization, options.data / "documents")
        agent = organization.agent()
        for fact in ("Prefers Thai food", "Lives in Lisbon", "Plays the cello"):
            agent.post("/memories", {"person": "ana", "text": fact, "consent": True})
        print(f"/context when idle: {summary([context_time(agent) for _ in range(100)])}")
        pid = Path(server.environment["KEEPWELL_HOME"], "run", "worker.pid").read_text()
        for count in options.pages:
            ingest(organization, agent, psutil.Process(int(pid)), long_pdf(text, count))


if __name__ == "__main__":
    main()
