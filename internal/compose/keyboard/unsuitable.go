package keyboard

import "strings"

// unsuitable reports spam, slurs and sexual words. They can be spelled, but a parent message cannot get them suggested.
func unsuitable(word string) bool {
	for _, stem := range [...]string{
		"porn", "fuck", "shit", "sex", "nude", "erotic", "hentai", "xxx", "masturbat", "dildo",
		"whore", "slut", "fetish", "viagra", "casino", "nigg", "orgasm", "ejaculat", "blowjob", "bitch",
		"incest", "bestiality",
	} {
		if strings.Contains(word, stem) {
			return true
		}
	}
	switch strings.TrimSuffix(word, "s") {
	case "anal", "asse", "asshole", "bdsm", "blackjack", "bondage", "boob", "boobie", "booty", "busty",
		"babe", "breast", "clit", "clitori", "cock", "cum", "cumming", "cunt", "dick", "escort",
		"fag", "faggot", "gangbang", "hardcore", "horny", "hooker", "lingerie", "milf", "naked", "naughty",
		"nipple", "nudist", "nudity", "orgy", "orgie", "pantie", "payday", "peni", "pissing", "poker",
		"pussy", "pussie", "rape", "raped", "ringtone", "roulette", "semen", "shemale", "sperm", "spanking",
		"stripper", "thong", "threesome", "tit", "tittie", "tranny", "twink", "vagina", "vaginal", "valium",
		"vibrator", "voyeur", "xanax", "ciali", "levitra", "tramadol", "phentermine", "anu", "pis":
		return true
	}
	return word == "ass"
}
