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


def limits(kind, least, most):
    """XML for the range of a scan's "color" or "intensity"."""
    names = ["colorRed", "colorGreen", "colorBlue"] if kind == "color" else [kind]
    keys = [name + end for name in names for end in ("Minimum", "Maximum")]
    return structure(f"{kind}Limits", keys, [least, most] * len(names))


def write_e57(path, scans, claimed=None, crs=None):
    """Each scan is its fields, a quaternion with a shift or None, and any more XML."""
    content, children = bytes(48), ""
    for fields, pose, *more in scans:
        columns = list(fields.values())
        children += '<vectorChild type="Structure">' + "".join(more)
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
    system = f'<coordinateMetadata type="String">{crs}</coordinateMetadata>' if crs else ""
    xml = (
        '<?xml version="1.0"?><e57Root type="Structure" '
        'xmlns="http://www.astm.org/COMMIT/E57/2010-e57-v1.0">'
        f"{system}"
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
