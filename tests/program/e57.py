"""Writes E57 files from the standard's description, with every field as float64."""

import struct

import numpy as np

PAGE = 1020  # bytes of content, before each checksum


def crc32c(content):
    crc = 0xFFFFFFFF
    for byte in content:
        crc ^= byte
        for _ in range(8):
            crc = (crc >> 1) ^ (0x82F63B78 if crc & 1 else 0)
    return crc ^ 0xFFFFFFFF


def physical(offset):
    return offset + offset // PAGE * 4


def section(start, columns):
    packets = b""
    for first in range(0, len(columns[0]), 1000):
        streams = [np.asarray(c[first : first + 1000], "<f8").tobytes() for c in columns]
        body = struct.pack(f"<{len(streams) + 1}H", len(streams), *map(len, streams))
        body += b"".join(streams)
        body += bytes(-len(body) % 4)
        packets += struct.pack("<BBH", 1, 0, len(body) + 3) + body
    return struct.pack("<B7xQQQ", 1, 32 + len(packets), physical(start + 32), 0) + packets


def structure(name, keys, values):
    floats = "".join(f'<{k} type="Float">{v}</{k}>' for k, v in zip(keys, values, strict=True))
    return f'<{name} type="Structure">{floats}</{name}>'


def write_e57(path, scans, claimed=None):
    """Each scan is its fields, and a quaternion with a shift, or None."""
    content, children = bytes(48), ""
    for fields, pose in scans:
        columns = list(fields.values())
        children += '<vectorChild type="Structure">'
        if pose:
            parts = structure("rotation", "wxyz", pose[0]) + structure(
                "translation", "xyz", pose[1]
            )
            children += f'<pose type="Structure">{parts}</pose>'
        children += (
            f'<points type="CompressedVector" fileOffset="{physical(len(content))}" '
            f'recordCount="{claimed or len(columns[0])}">'
            f"{structure('prototype', fields, [0] * len(fields))}"
            '<codecs type="Vector" allowHeterogeneousChildren="1"/></points></vectorChild>'
        )
        content += section(len(content), columns)
    xml = (
        '<?xml version="1.0"?><e57Root type="Structure" '
        'xmlns="http://www.astm.org/COMMIT/E57/2010-e57-v1.0">'
        f'<data3D type="Vector" allowHeterogeneousChildren="1">{children}</data3D></e57Root>'
    ).encode()
    start, content = physical(len(content)), content + xml
    content += bytes(-len(content) % PAGE)
    header = struct.pack(
        "<8sIIQQQQ", b"ASTM-E57", 1, 0, physical(len(content)), start, len(xml), 1024
    )
    content = header + content[48:]
    pages = (content[at : at + PAGE] for at in range(0, len(content), PAGE))
    path.write_bytes(b"".join(page + struct.pack(">I", crc32c(page)) for page in pages))
