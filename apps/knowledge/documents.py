"""Uploading, relabelling and deleting documents."""

import re
from dataclasses import dataclass
from enum import StrEnum

from django.conf import settings
from django.core.files import File
from django.db.models import Prefetch, QuerySet

from apps.core.errors import Invalid, TooLarge, found
from apps.core.models import Label
from apps.core.tasks import send_on_commit
from apps.core.tenancy import current_tenant
from apps.core.text import one_line
from apps.knowledge import access, collections, storage, tasks
from apps.knowledge.models import Collection, Document, Status, Version, versions
from apps.organizations import audit
from apps.organizations.actors import Actor
from apps.organizations.models import Action

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff\u202a-\u202e]")


class Upload(StrEnum):
    CREATED = "created"
    REPLACED = "replaced"
    UNCHANGED = "unchanged"


@dataclass(frozen=True)
class Arrival:
    """A file that has been checked and hashed."""

    file: "File[bytes]"
    name: str
    content_hash: str

    @classmethod
    def of(cls, file: "File[bytes] | None") -> "Arrival":
        if file is None:
            raise Invalid.field("file", "Send a file, as the part `file` of a multipart form.")
        if file.size > (limit := settings.KEEPWELL_MAX_UPLOAD_BYTES):
            raise TooLarge(f"The file is larger than the limit of {limit:,} bytes.")
        name = one_line(_UNPRINTABLE.sub(" ", file.name or ""))[-255:] or "Untitled"
        return cls(file, name, storage.hash_of(file))

    def version_of(self, document: Document) -> Version:
        return Version(document=document, size=self.file.size, content_hash=self.content_hash)


def with_versions(rows: QuerySet[Document]) -> QuerySet[Document]:
    return rows.prefetch_related(Prefetch("versions", versions().defer("page_starts")))


def upload(
    *, actor: Actor, collection: Collection, arrival: Arrival, label: str = ""
) -> tuple[Upload, Document]:
    """The same bytes are the same document. Other bytes under its name are its next version."""
    access.check_may_write(actor, collection)
    collection = collections.lock(collection)
    label = _checked(collection, label or collection.label)
    own = versions().filter(document__collection=collection).select_related("document")
    namesake = collection.documents.filter(name__iexact=arrival.name).first()
    if same := own.filter(content_hash=arrival.content_hash).first():
        outcome, document = Upload.UNCHANGED, same.document
        if same.is_live and document == namesake:  # going back to it ends the newer one
            document.versions.filter(is_live=False).defer("text").delete()
        elif same.status == Status.FAILED:  # the cause, or a limit, may have been mended since
            _queue(same)
    else:
        outcome = Upload.REPLACED if namesake else Upload.CREATED
        document = namesake or collection.documents.create(name=arrival.name, label=label)
        document.versions.filter(is_live=False).defer("text").delete()
        version = arrival.version_of(document)
        version.file = storage.store(arrival.file, version.id)
        version.save(force_insert=True)
        _queue(version)
        audit.record(actor, Action.DOCUMENT_UPLOADED, document.id, collection_id=collection.id)
    relabel(actor=actor, document=document, label=Label.highest(document.label, label))
    return outcome, document


def _queue(version: Version) -> None:
    fresh = {"status": Status.QUEUED, "error": "", "error_code": "", "attempts": 0}
    Version.objects.filter(id=version.id).update(**fresh)
    send_on_commit(tasks.work_on_documents, current_tenant())


def _checked(collection: Collection, label: str) -> str:
    if Label(label).rank < Label(collection.label).rank:
        floor = collection.get_label_display()
        raise Invalid.field("label", f"A document here is {floor} or higher, like its collection.")
    return label


def relabel(*, actor: Actor, document: Document, label: str) -> None:
    collection = collections.lock(found(document.collection, "collection"))
    access.check_may_write(actor, collection)
    document.refresh_from_db(fields=["label"])
    if label != document.label:
        collections.check_label_change(actor, document.label, label)
        document.label = _checked(collection, label)
        document.save(update_fields=["label"])
        audit.record(actor, Action.DOCUMENT_LABELLED, document.id, label=str(label))


def delete_document(*, actor: Actor, document: Document) -> None:
    access.check_may_write(actor, collections.lock(found(document.collection, "collection")))
    audit.record(actor, Action.DOCUMENT_DELETED, document.id)
    document.delete()
