"""Grants each role the rights that the docs list for it."""

import re
from pathlib import Path

from confluent_kafka import admin

from tests.support.deployment import PATIENCE_SECONDS, eventually

PAGE = (Path(__file__).parents[2] / "docs/security.md").read_text()
RIGHTS = [
    (role.lower(), right, resource)
    for role, right, resources in re.findall(r"^\| (\w+)(?: server)? \| ([A-Z]\w+) \| (.*) \|$", PAGE, re.M)
    for resource in re.findall(r"`(\w+)`", resources) + re.findall("group", resources)
]


def grant(deployment, without=None):
    def acl(user, right, resource):
        kind, name = ("group", prefix) if resource == "group" else ("topic", f"{prefix}.{resource}")
        operation = re.sub("(?=Configs)", "_", right)
        return admin.AclBinding(kind, name, "literal", f"User:{user}", "*", operation, "allow")

    def in_force():
        everything = admin.AclBindingFilter("any", None, "any", None, None, "any", "any")
        assert set(acls) <= set(deployment.admin.describe_acls(everything).result(PATIENCE_SECONDS))

    prefix = deployment.settings.prefix
    acls = [acl(*right) for right in RIGHTS if right != without]
    for made in deployment.admin.create_acls(acls).values():
        made.result(PATIENCE_SECONDS)
    eventually(in_force)
