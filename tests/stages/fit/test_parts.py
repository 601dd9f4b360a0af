import numpy as np

from rotorig.formats.gltf import read_rig
from rotorig.schemas.settings.ingest import IngestSettings
from rotorig.stages.fit.body.parts import neighbours
from rotorig.stages.ingest.anatomy import analyse


def test_a_spider_has_three_neighbouring_twos_on_each_side_and_a_fox_none(shared):
    spider, fox = (
        analyse(read_rig(shared / "data" / "rigs" / f"{name}.glb"), IngestSettings(points=400)).body
        for name in ("spider", "fox")
    )
    twos = neighbours(spider)
    assert [len(np.unique(spider.limb[bones])) for bones in twos] == [2] * 6
    assert [np.sign(spider.tips[bones, 0]).mean() for bones in twos] == [1, -1] * 3
    assert not neighbours(fox)
