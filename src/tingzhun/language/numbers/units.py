"""The words that follow a number, as patterns."""


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(sorted(words.split(), key=len, reverse=True))})"


# Even one numeral is a digit before these: 5公里, but 三个人.
EXACT = _any_of(
    "元 美元 欧元 日元 港元 港币 韩元 英镑 号 号线 号楼 "
    "米 千米 公里 厘米 毫米 微米 纳米 公分 海里 英里 英尺 英寸 吨 公斤 千克 毫克 毫升 "
    "公顷 平方 平米 平方米 平方公里 立方 立方米 "
    "摄氏度 千瓦 千瓦时 兆瓦 毫安 毫秒 赫兹 分贝"
)
# Likewise, but for 一, since 一块 and 一分钟 are often no numbers.
EXACT_UNLESS_ONE = _any_of("岁 周岁 分钟 块钱 秒钟 克 伏 瓦")
COUNTED = _any_of(
    "个 人 名 位 家 户 条 张 件 台 辆 架 艘 层 楼 页 期 章 节 级 届 次 回 遍 趟 轮 场 局 集 "
    "篇 首 句 字 题 门 所 座 间 栋 套 只 头 匹 棵 支 根 把 片 粒 颗 份 项 种 类 批 组 对 双 "
    "部 本 册 箱 包 袋 瓶 杯 盒 桶 笔 单 例 起 票 股 手 "
    "年 年代 世纪 周年 个月 天 日 周 小时 分 "
    "秒 点 块 毛 角 斤 升 亩 度 倍 折 寸 路 站 室 班 款 强 枚 床 桌 克拉 兆 平 "
    "多 余 万 亿 米 码 迈 磅 人次 个人 个点 百分点 万元"
)
UNIT = f"(?:{EXACT}|{EXACT_UNLESS_ONE}|{COUNTED}|月份?)"
LATIN_UNIT = "(?:[A-Za-z]|(?i:[kmgt]b|[kmg]?hz|[kcm]m|[km]g|ml|kwh?|mah|[mg]bps|fps))(?![A-Za-z])"
