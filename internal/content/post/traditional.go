package post

import (
	"strings"
	"sync"
)

// traditionalPairs lists traditional Chinese characters, each followed by its simplified form.
// It has only those that occur in the names of settings, their values and a draft's labels.
const traditionalPairs = "標标 題题 筆笔 記记 內内 話话 籤签 簽签 圖图 視视 頻频 類类 見见 範范 圍围 權权 時时 發发 佈布 間间 聲声 創创 點点 " +
	"僅仅 關关 開开 長长 傳传 寫写 虛虚 構构 繹绎 娛娱 樂乐 營营 銷销 廣广 評评 頂顶 條条 論论 區区 備备 選选 項项 議议 薦荐 終终 " +
	"紅红 書书 熱热 運运 規规 詞词 違违 說说 設设 計计 導导 術术 預预 檢检 單单 個个 註注 貼贴 鐘钟 後后 號号 當当 沒没 問问 這这 " +
	"為为 幫帮 調调 編编 輯辑 狀状 態态 負负 責责 報报 價价 鏈链 結结 辦办"

var simplifier = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(strings.Split(strings.ReplaceAll(traditionalPairs, " ", ""), "")...)
})

// Simplified lets a setting or label in traditional Chinese match its simplified spelling. Use it only to compare, never to change a post.
func Simplified(text string) string { return simplifier().Replace(text) }
