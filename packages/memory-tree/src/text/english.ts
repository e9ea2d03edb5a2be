const words = (list: string): ReadonlyArray<string> => list.trim().split(/\s+/)

/** Indexed like any word, but left out of a query that has others. The last line is how people ask about the past. */
export const stopWords: ReadonlySet<string> = new Set(
  words(`a about above after again all also am an and any are arent as at be because been before being below between both
    but by can cant could couldnt did didnt do does doesnt doing dont down during each ever few for from had has hasnt
    have havent having he her here hers herself him himself his how i if in into is isnt it its itself just many me
    might more most much must my myself no nor not now of off on once only or other our ours ourselves out over own
    please same shall she should shouldnt so some such than that the their theirs them themselves then there these they
    this those through to too under until up us very was wasnt we were werent what when where which while who whom whose
    why will with wont would wouldnt you your yours yourself
    discuss discussed mention mentioned remember remind said say talk talked tell told`),
)

/** A query with one of these is about what the user said. */
export const firstPerson: ReadonlySet<string> = new Set(words("i me my mine myself"))

/** A sentence that opens with one of these is a question, with or without its mark. */
export const questionOpeners = words("what when where which who whom whose why how do is are can could should remind")

/** A reply with a word from each list, such as "I have no record of it", says nothing. */
export const negations = words("no not dont doesnt didnt cant cannot couldnt havent unable")
/** The other half of "I don't know": see `negations`. */
export const knowing = words("know sure remember recall record information find access idea tell say see aware")

/** Forms that no suffix rule reaches. Those that are common words in their own right (left, rose, bit) are omitted. */
export const baseForms: ReadonlyMap<string, string> = new Map(
  words(`analysis:analyses arise:arose,arisen awake:awoke beat:beaten become:became begin:began,begun bend:bent
    bite:bitten bleed:bled blow:blew,blown break:broke,broken breed:bred bring:brought build:built burn:burnt buy:bought
    catch:caught child:children choose:chose,chosen come:came creep:crept criterion:criteria deal:dealt dig:dug
    do:did,does,done draw:drew,drawn dream:dreamt drink:drank,drunk drive:drove,driven eat:ate,eaten fall:fell,fallen
    feed:fed feel:felt fight:fought find:found flee:fled fly:flew,flown foot:feet forbid:forbade,forbidden
    forget:forgot,forgotten forgive:forgave,forgiven freeze:froze,frozen get:got,gotten give:gave,given go:went,gone,goes
    goose:geese grow:grew,grown half:halves hang:hung have:had,has hear:heard hide:hid,hidden hold:held index:indices
    keep:kept kneel:knelt knife:knives know:knew,known lay:laid lead:led leap:leapt learn:learnt lend:lent lose:lost
    make:made man:men matrix:matrices mean:meant meet:met mouse:mice overwrite:overwrote,overwritten pay:paid
    person:people rebuild:rebuilt rewrite:rewrote,rewritten ride:rode,ridden ring:rang,rung rise:risen run:ran say:said
    see:saw,seen seek:sought sell:sold send:sent shake:shook,shaken shelf:shelves shine:shone shoot:shot show:shown
    shrink:shrank,shrunk sing:sang,sung sink:sank,sunk sit:sat sleep:slept slide:slid speak:spoke,spoken spend:spent
    spin:spun stand:stood steal:stole,stolen stick:stuck strike:struck swear:swore,sworn sweep:swept swim:swam,swum
    swing:swung take:took,taken teach:taught tear:tore,torn tell:told thief:thieves think:thought throw:threw,thrown
    tooth:teeth understand:understood vertex:vertices wake:woke,woken wear:wore,worn weep:wept wife:wives win:won
    withdraw:withdrew,withdrawn wolf:wolves woman:women write:wrote,written`).flatMap((entry) => {
    const [base = "", forms = ""] = entry.split(":")
    return forms.split(",").map((form) => [form, base] as const)
  }),
)

/** Short forms that programmers use for long words. A query for one finds the others. */
export const abbreviations: ReadonlyArray<ReadonlyArray<string>> = words(
  `admin,administrator app,application arg,argument auth,authentication config,configuration db,database
    dep,dependency dir,directory doc,documentation env,environment impl,implementation info,information init,initialize
    js,javascript k8s,kubernetes lib,library msg,message param,parameter perf,performance pkg,package postgres,postgresql
    regex,regexp repo,repository spec,specification ts,typescript`,
).map((group) => group.split(","))

/** What people say to an agent to keep it going. A prompt that has nothing else says nothing of its session. */
export const chatter =
  words(`hi hello hey morning thanks thank thx ok okay yes yeah yep yup nope sure sorry great good cool
  nice perfect fine right alright well hmm oh ah let lets go ahead continue proceed resume retry try next done stop wait
  hang hold commit push help need want like think know see get make look still really maybe actually already anything
  something everything thing stuff way one two first last now today back sound seem bit lot quick quickly worry else
  also per instead without yet even since though got take give keep put come via none`)

/** The words of nearly every piece of work with code. They say what kind of work it was, but not what it was about. */
export const routine =
  words(`add address apply branch bug build call case change check clean code comment complete conflict
  correct create current currently detail diff double ensure error example exist explain fail failure feature feedback
  file find fix follow format function implement implementation improve include issue line lint linter local main master merge
  message method minor miss move new note output pass plan pr problem project pull read ready rebase remove repo
  resolve result return review run set show simple start state step success successfully suggest summary task test
  thought time understand update use user verify work write wrong`)
