# The data sets that the tables refer to.
#   layout          the name of its layout, as `pointveil info` prints it
#   shapes, scenes  the size of its training split, from which --dry-run estimates the cost
#   demo            the synthetic data that stands in for it when --small is given no data
shapenet55: { layout: ShapeNet55, shapes: 41952, demo: "demo:shapes" }
modelnet40: { layout: ModelNet, shapes: 9843, demo: "demo:shapes" }
modelnet40-few-shot: { layout: ModelNet, demo: "demo:shapes" }
scanobjectnn: { layout: ScanObjectNN, shapes: 2309, demo: "demo:shapes" }
shapenetpart: { layout: ShapeNetPart, shapes: 14007 }
scannet: { layout: ScanNet, scenes: 1201, demo: "demo:rooms" }
s3dis: { layout: S3DIS, scenes: 204, demo: "demo:rooms" }
sunrgbd: { layout: SUN RGB-D, scenes: 5285, demo: "demo:rooms" }
waymo: { layout: Waymo, scenes: 158000, demo: "demo:streets" }
