"""Writes ProtoData files."""

from google.protobuf.wrappers_pb2 import BytesValue

from paddle.proto.DataFormat_pb2 import DataHeader


def write_proto_data(path, slots, samples):
    """A BytesValue is a tag of one byte, and then what the format wants: a varint and the bytes."""
    header = DataHeader(slot_defs=[{"type": kind, "dim": dim} for kind, dim in slots])
    records = [BytesValue(value=message.SerializeToString()) for message in (header, *samples)]
    path.write_bytes(b"".join(record.SerializeToString()[1:] for record in records))
