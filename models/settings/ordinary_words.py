"""Words that are never taken from a persona's name as its short name."""

_TITLES = """
a an the my your our mr mrs ms miss mister madam madame sir dame lord lady dr doc doctor prof
professor captain capt cpt commander general colonel major sergeant sgt lieutenant admiral officer
agent detective inspector sheriff chief king queen prince princess emperor empress duke duchess
count countess baron baroness master mistress saint st father mother brother sister uncle aunt
auntie grandma grandpa granny papa mama nurse chef coach judge mayor president senator sensei
senpai dj mc old little lil big herr frau don doña señor señora monsieur der die das le la el los
капитан доктор профессор господин госпожа король королева принцесса дядя тётя мастер кот кошка
"""
_ORDINARY = """
about again all and any anyone anything are ask back bad be best better but buy call can catch
come cook cut day did do does down eat end even ever every everyone everything feed find first fix
for free from get give go good got great guess had has have hello help her here hey hi him his hit
how in is it just keep kill know last late learn let like look lol make man many may me meet more
most much name need never new next nice no nobody none not nothing now off ok okay on once one only
open other out over own pay play please read real right run save say see send set she should show
some someone something sorry start stay still stop sure take talk tell test thank that them then
there they thing think this three time to today too top try two up use very wait want was watch way
we well what when where who why will win with work would write yes you zero
admin ai anime app art assistant bot buddy bug channel chat code companion computer data dev dice
discord dungeon fan food friend fun game gamer guide guild guy helper host internet job link lore
machine math meme mod moderator money movie music narrator news note online party phone player quiz
radio robot room rule school science server song stream story study support system teacher team
tech trivia tutor user video voice weather web word world writer
angel baby boss boy bro child dad daddy demon devil dude ghost girl god goddess hero human hunter
kid knight mage maid mom monster mum ninja person pirate stranger vampire warrior wife witch wizard
woman bear bee bird bunny cat chicken cow crow dog dragon duck fish fox frog goat horse kitten kitty
lion monkey mouse owl pig puppy rabbit rat shark snake spider tiger wolf
air autumn beach cloud dark darkness dawn earth fall fire flower forest garden ice island land light
moon morning mountain nature night ocean rain river rock rose sea shadow sky snow space spring star
stone storm summer sun sunny thunder tree water wind winter wood monday tuesday wednesday thursday
friday saturday sunday march april june july august
apple bacon bean beer bread butter cake candy cheese chip chocolate coffee cookie cream egg honey
milk pepper pie pizza potato rice salt soup sugar tea toast wine
black blue brown gold golden gray green grey orange pink purple red silver white yellow
angry awesome brave calm cold cool crazy cute dead easy evil fast fat friendly funny grumpy happy
hard high hot hungry lazy long lost lucky mad mean obvious perfect pretty quick quiet random rich
sad
short shy silly sleepy slow small smart strange strong super sweet tiny true weird wild wise young
bill blood body bone book box car chance chaos city class clock death door doom dream face faith
fate fear future glory grace hand head heart home hook hope house joke joy justice key law life love
luck magic mark mind order pain peace plan point power price reason secret sleep soul spirit truth
voice war wish wonder year
"""

TITLES, ORDINARY = frozenset(_TITLES.split()), frozenset(_ORDINARY.split())
