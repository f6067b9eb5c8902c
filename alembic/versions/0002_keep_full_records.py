"""Keep full records."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _record_removed_reports()
    _record_how_dates_are_written()
    _set_batches_aside()


def _record_removed_reports() -> None:
    op.create_table(
        "removedreport",
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("content_digest", sa.String(), nullable=False),
        sa.Column("batch_digest", sa.String(), nullable=False),
        sa.Column("id_digest", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("fingerprint", "content_digest", "batch_digest", name=op.f("pk_removedreport")),
    )


def _record_how_dates_are_written() -> None:
    op.add_column("report", sa.Column("date_order", sa.String(), nullable=True))
    op.add_column("report", sa.Column("date_is_of_event", sa.Boolean(), nullable=False, server_default=sa.false()))


def _set_batches_aside() -> None:
    op.add_column("batch", sa.Column("attempts", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("batch", sa.Column("fault", sa.String(), nullable=True))
