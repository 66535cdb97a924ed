"""Who is acting, and what each role may do."""

from dataclasses import dataclass
from uuid import UUID

from apps.core.errors import Forbidden
from apps.core.models import Organization
from apps.organizations.models import ActorKind, Membership, Role

_WHO_MAY = {
    Role.USER: "a member",
    Role.CONTRIBUTOR: "staff",
    Role.ADMIN: "an admin or an owner",
    Role.OWNER: "an owner",
}


@dataclass(frozen=True)
class Actor:
    organization: Organization
    kind: ActorKind
    id: UUID | None = None
    membership: Membership | None = None  # a member's own, or an organization key's maker
    case: str = ""  # the reference of the subject request that they are handling

    @classmethod
    def member(cls, membership: Membership) -> "Actor":
        return cls(membership.organization, ActorKind.MEMBER, membership.id, membership)

    @classmethod
    def system(cls, organization: Organization) -> "Actor":
        return cls(organization, ActorKind.SYSTEM)

    def has_role(self, role: Role) -> bool:
        return self.membership is not None and Role(self.membership.role).rank >= role.rank

    @property
    def is_staff(self) -> bool:
        return self.has_role(Role.CONTRIBUTOR)

    @property
    def is_admin(self) -> bool:
        return self.has_role(Role.ADMIN)

    @property
    def is_owner(self) -> bool:
        return self.has_role(Role.OWNER)

    @property
    def handles_subject_requests(self) -> bool:
        return self.is_owner or bool(self.membership and self.membership.is_privacy_officer)


def check_role(actor: Actor, role: Role, doing: str) -> Membership:
    """Raises unless the actor has the role, and gives the membership that has it."""
    if actor.membership is None or not actor.has_role(role):
        raise Forbidden(f"Only {_WHO_MAY[role]} can {doing}.", code="role_too_low")
    return actor.membership
