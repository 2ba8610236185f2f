"""A small pack, built from a spreadsheet as its builder would. Its facts are made up."""

from tingzhun.cli.main import main

SHEET = """名称,城市,省,门票(元),开放时间,电话,交通,简介
象鼻山,桂林,广西,55,7:00-18:30,0770-5550101,乘2路公交车,桂林的城徽
芦笛岩,桂林,广西,90,8:00-17:00,0770-5550102,,溶洞
银子岩,桂林,广西,65,,/,,溶洞
漓江,桂林,广西,免费,,,,河流
桂林动物园,桂林,广西,40,9:00-17:00,,,
南宁动物园,南宁,广西,50,8:00-17:30,,,
德天跨国瀑布,崇左,广西,80,8:30-17:30,,,
北海银滩,北海,广西,免费,全天,,乘3路公交车,
涠洲岛,北海,广西,98,,,从国际客运港乘船,火山岛
滇池,昆明,云南,10,,,乘44路公交车,湖泊
木府,丽江,云南,40,,,,衙署
"""


def build(folder):
    (folder / "sights.csv").write_text(SHEET, "gbk")
    arguments = folder / "sights.csv", folder / "sights", "--kind", "景点"
    assert main(["domain", "build", *map(str, arguments)]) == 0
    return folder / "sights"
