"""Keep full records."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _record_removed_reports()


def _record_removed_reports() -> None:
    op.create_table(
        "removedreport",
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("content_digest", sa.String(), nullable=False),
        sa.Column("batch_digest", sa.String(), nullable=False),
        sa.Column("id_digest", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("fingerprint", "content_digest", "batch_digest", name=op.f("pk_removedreport")),
    )
