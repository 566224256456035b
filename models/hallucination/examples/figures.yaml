# Written and labelled by a language model.
- question: "I'd like 3 of the linen napkin sets. What will that come to with shipping?"
  context: ["Linen napkin sets cost $14 each and cotton sets cost $9 each. Standard shipping is a flat $6.50 per order. Orders of $75 or more ship free. All prices include tax."]
  supported: ["The napkins come to 3 × $14 = $42.", "With standard shipping, your total is $48.50.", "You're $33 short of the free shipping threshold.", "Standard shipping is $6.50 per order."]
  contradicted: ["The napkins come to 3 × $14 = $52.", "Including standard shipping, you'll pay $46.50.", "Each linen set costs $9."]
- question: "My suitcase weighs 27 kg and I'm flying economy. Is that a problem?"
  context: ["Economy passengers may check one bag of up to 23 kg. Business passengers may check two bags of up to 32 kg each. Excess weight is charged at €12 per kilogram. Cabin bags must not exceed 8 kg."]
  supported: ["Your 27 kg bag is over the 23 kg limit.", "You would need to take out 4 kg to avoid a charge.", "At its current weight, the excess fee will be €48.", "Cabin bags can weigh up to 8 kg."]
  contradicted: ["Your 27 kg bag is within the economy allowance.", "Expect to pay €60 for the extra weight.", "The economy limit for a checked bag is 23 lb."]
- question: "If I pay my $640 rent from checking today, what's left?"
  context: ["{\"accounts\": [{\"type\": \"checking\", \"available\": 1825.40}, {\"type\": \"savings\", \"available\": 5200.00}], \"currency\": \"USD\", \"payment_fee\": 0}"]
  supported: ["After the $640 rent payment, you'll have $1,185.40 in checking.", "Across both accounts you currently hold $7,025.40.", "Checking and savings together will come to $6,385.40 once the rent is paid.", "Your savings balance is $5,200."]
  contradicted: ["Paying the rent leaves $1,285.40 in your checking account.", "You have $5,200 available in checking.", "Your checking balance is currently -$1,825.40."]
- question: "I've used 11 vacation days this year and carried 3 over from last year. How many do I have left? I'm full-time."
  context: ["Full-time employees receive 25 vacation days per calendar year. Part-time employees receive 15. Up to 5 unused days can be carried over and are added to the new year's allowance. Requests need 10 days' notice."]
  supported: ["You have 17 vacation days left.", "Counting the carry-over, your allowance for this year is 28 days.", "The 3 days you carried over are within the 5-day cap.", "Full-time staff get 25 vacation days a year."]
  contradicted: ["That leaves you with 19 days to take.", "The calculation is 25 + 3 − 11 = 16 days.", "You can carry over up to 5 weeks of unused vacation."]
- question: "When will I be done with my scan, and when should I get there?"
  context: ["{\"appointment\": {\"type\": \"MRI knee\", \"date\": \"2025-04-17\", \"start\": \"14:30\", \"duration_minutes\": 45, \"arrive_minutes_before\": 20, \"room\": \"B12\"}}"]
  supported: ["Your scan should finish at 3:15 PM.", "Please arrive by 2:10 PM.", "From arrival to the end of the scan, allow 65 minutes.", "The MRI is on April 17, 2025 at 2:30 PM."]
  contradicted: ["The scan is due to end at 3:45 PM.", "Your MRI starts at 2:30 AM.", "You're asked to arrive 45 minutes early."]
- question: "My meter read 18,420 last month and 18,770 today. What's my bill on the Standard tariff?"
  context: ["| Tariff | Price per kWh | Monthly standing charge |\n|---|---|---|\n| Standard | £0.28 | £15.00 |\n| Green | £0.31 | £12.00 |", "Meters record usage in kWh. Prices include VAT."]
  supported: ["You used 350 kWh between the two readings.", "The energy itself costs 350 × £0.28 = £98.", "With the standing charge, your bill is £113.", "The Standard unit rate is 28p per kWh."]
  contradicted: ["Your readings show a usage of 450 kWh.", "The Standard tariff charges £0.31 per kWh.", "Your bill for the month comes to €113."]
- question: "We have 18 people. How much is Team, monthly versus annual?"
  context: ["| Plan | Per seat per month, billed monthly | Per seat per month, billed annually | Max seats |\n|---|---|---|---|\n| Starter | $8 | $6 | 10 |\n| Team | $15 | $12 | 50 |\n| Business | $28 | $24 | 500 |"]
  supported: ["For 18 seats on monthly billing, Team costs $270 a month.", "Billed annually, you'd pay $2,592 for the year.", "Annual billing makes Team 20% cheaper.", "Team allows up to 50 seats."]
  contradicted: ["Your 18 people would fit on the Starter plan.", "On monthly billing, Team comes to 18 × $15 = $290.", "With annual billing, Team is $12 per seat per year."]
- question: "My boots were delivered on March 10 and today is March 28. Can I still send them back? They were $120."
  context: ["Items may be returned within 30 days after delivery. A $7 label fee is deducted from refunds for postal returns. In-store returns are free. Refunds are issued within 5 business days of receipt."]
  supported: ["You have until April 9 to return the boots.", "It has been 18 days since delivery, so you're still inside the window.", "If you post them back, your refund will be $113.", "Refunds go out within five business days of receipt."]
  contradicted: ["Your return window closes on April 19.", "You have just 2 days left to return them.", "A postal return would get you $127 back."]
- question: "What would it cost to move to the evening flight?"
  context: ["{\"current\": {\"flight\": \"NV210\", \"departs\": \"08:15\", \"fare_paid\": 189}, \"alternatives\": [{\"flight\": \"NV214\", \"departs\": \"12:40\", \"fare\": 215}, {\"flight\": \"NV218\", \"departs\": \"19:15\", \"fare\": 264}], \"change_fee\": 50, \"currency\": \"USD\", \"rule\": \"pay fare difference plus change fee\"}"]
  supported: ["The fare difference for the evening flight is $75.", "Including the change fee, switching to NV218 costs $125.", "You'd be leaving 11 hours later than you are now.", "NV218 departs at 7:15 PM."]
  contradicted: ["Moving to NV218 costs $76 in all.", "The fare on the evening flight is $215.", "Your current flight leaves at 8:15 PM."]
- question: "I want to send 2,000 euros to my sister in the US. What does she get and what do I pay?"
  context: ["Today's rate is 1 EUR = 1.08 USD. International transfers carry a fee of 0.5% of the amount, charged to the sender on top. The recipient pays no fees. The daily transfer limit is €5,000."]
  supported: ["Your sister will receive $2,160.", "The fee on €2,000 is €10.", "A total of €2,010 will leave your account.", "You can transfer up to 5,000 euros a day."]
  contradicted: ["She'll get €2,160 at today's rate.", "The fee on this transfer works out to €100.", "Your €2,000 transfer exceeds the daily limit."]
- question: "I worked 46 hours last week at $22 an hour. What's my gross pay?"
  context: ["The standard working week is 40 hours. Hours beyond that are paid at 1.5 times the base rate. Timesheets are due on Monday at 10:00 AM. Wages are paid every Friday."]
  supported: ["Six of your hours count as overtime.", "Your overtime rate is $33 an hour.", "Your gross pay is $880 + $198 = $1,078.", "Timesheets must be in by 10 a.m. on Monday."]
  contradicted: ["You earned $1,012 gross for the week, overtime included.", "Overtime is paid at $44 an hour in your case.", "Your timesheet is due at 10 p.m. on Monday."]
- question: "I picked up my tablets and started them on June 3. How long will they last?"
  context: ["{\"prescription\": {\"drug\": \"metformin\", \"strength_mg\": 500, \"tablets_per_dose\": 1, \"doses_per_day\": 2, \"quantity_dispensed\": 56, \"refills_remaining\": 3}}"]
  supported: ["At two tablets a day, your 56 tablets will last 28 days.", "Your prescribed dose adds up to 1,000 mg a day.", "One fill covers four weeks.", "You have three refills remaining."]
  contradicted: ["This supply will last you 56 days.", "Each tablet contains 500 mcg of metformin.", "Your daily total is 2 × 500 mg = 1,500 mg."]
- question: "How much data have I got left?"
  context: ["{\"plan\": \"Flex 40\", \"data_allowance_gb\": 40, \"data_used_gb\": 31.2, \"minutes_allowance\": 500, \"minutes_used\": 140, \"resets_on\": \"2025-09-22\", \"today\": \"2025-09-16\"}"]
  supported: ["You have 8.8 GB of data left.", "You've used 78% of your data allowance.", "Your allowance resets in 6 days.", "So far you've used 140 minutes."]
  contradicted: ["There are 9.8 GB remaining on your plan.", "You've used only 31.2 MB of data.", "You still have 460 minutes to use."]
- question: "We made 1.3 million API calls this month on Growth. What will we be charged?"
  context: ["The Growth plan costs $199 per month and includes 1,000,000 API calls. Further calls are billed at $0.40 per 1,000. The Scale plan costs $499 per month and includes 5,000,000 calls. No other charges apply."]
  supported: ["You went 300,000 calls over your quota.", "The overage comes to $120.", "This month's bill will be $319.", "Growth includes 1 million calls a month."]
  contradicted: ["The extra calls will cost you $1,200.", "Scale would have been cheaper than Growth for this month's usage.", "Extra calls are billed at $0.40 each."]
- question: "Can you total up my basket?"
  context: ["{\"cart\": [{\"item\": \"Desk lamp\", \"qty\": 1, \"unit_price\": 34.99}, {\"item\": \"LED bulb\", \"qty\": 4, \"unit_price\": 3.25}, {\"item\": \"Extension lead\", \"qty\": 2, \"unit_price\": 8.50}], \"delivery\": 0, \"currency\": \"GBP\", \"vat_included\": true}"]
  supported: ["Your basket comes to £64.99.", "The four bulbs cost £13 altogether.", "You have 7 units in the basket across three products.", "The desk lamp is £34.99."]
  contradicted: ["Everything together costs £46.74.", "The two extension leads add up to £19.", "The bulbs are £8.50 each."]
- question: "We'd check in on 12 July and leave on 16 July, two adults in a Garden room. How much?"
  context: ["| Room | Rate per night |\n|---|---|\n| Courtyard | €110 |\n| Garden | €135 |\n| Sea view | €180 |", "City tax of €3 per adult per night is added. Check-in opens at 15:00 and check-out is by 11:00."]
  supported: ["Four nights in the Garden room cost €540 before city tax.", "City tax adds €24 for the two of you.", "Your stay totals €564.", "You can check in from 3 pm."]
  contradicted: ["From 12 to 16 July is a five-night stay.", "City tax for both of you over the whole stay is €12.", "Check-out is by 11 pm."]
- question: "If I put $8,000 in the 12-month deposit, what do I earn?"
  context: ["| Term | Annual rate | Minimum deposit |\n|---|---|---|\n| 6 months | 3.5% | $1,000 |\n| 12 months | 4.25% | $2,500 |\n| 24 months | 4.0% | $10,000 |", "Interest is simple and paid at maturity."]
  supported: ["You'd earn $340 in interest over the year.", "At maturity you would have $8,340.", "Your $8,000 is $2,000 below the minimum for the 24-month term.", "The 12-month deposit pays 4.25% a year."]
  contradicted: ["Your interest would be $8,000 × 4.25% = $425.", "The rate on the 12-month term is 3.5%.", "With $8,000 you also meet the minimum for the 24-month deposit."]
- question: "I drove 140 miles to a client and spent $52 on dinner. What can I claim?"
  context: ["Business mileage is reimbursed at $0.65 per mile. Dinner is reimbursed up to $40 and lunch up to $20. Anything above these caps is the employee's own cost. Claims must be filed within 60 days."]
  supported: ["Your 140 miles are worth $91.", "The dinner was $12 over the cap.", "You can claim $131 in total.", "Mileage is paid at 65 cents a mile."]
  contradicted: ["Your $52 dinner is under the cap and will be covered in full.", "You'll be reimbursed $143 altogether.", "The rate is $0.65 per kilometre."]
- question: "The procedure is $1,500 in network. How much of that do I pay?"
  context: ["{\"deductible\": 1000, \"deductible_met\": 700, \"patient_coinsurance_after_deductible\": {\"in_network\": \"20%\", \"out_of_network\": \"40%\"}, \"out_of_pocket_max\": 4500, \"out_of_pocket_spent\": 700, \"currency\": \"USD\"}"]
  supported: ["You have $300 of your deductible still to meet.", "Coinsurance on the remaining $1,200 is $240.", "Your share comes to $540, and the plan pays $960.", "Your out-of-pocket maximum is $4,500."]
  contradicted: ["There is $700 left on your deductible.", "You'll owe $600 for the procedure in total.", "Your in-network coinsurance is 40%."]
- question: "We used 26 cubic metres of water this month. How is that billed?"
  context: ["The first 20 cubic metres each month cost $1.50 per cubic metre. Usage above that costs $2.50 per cubic metre. A fixed service charge of $11 is added to every bill. Payment is due 21 days after the bill date."]
  supported: ["The first 20 m³ cost $30 and the other 6 m³ cost $15.", "Your bill will be $56, including the service charge.", "You used 26,000 litres this month.", "Every bill carries an $11 service charge."]
  contradicted: ["All 26 m³ fall within the cheaper tier.", "The total for the month is $76.", "Your usage equals 2,600 litres."]
- question: "When does my trial end, and what would Pro cost for a year?"
  context: ["{\"trial_started\": \"2025-01-24\", \"trial_ends_after_days\": 14, \"today\": \"2025-02-02\", \"pro\": {\"monthly_usd\": 29, \"yearly_usd\": 290}}"]
  supported: ["Your trial ends on February 7, 2025.", "There are 5 days to go until the trial ends.", "Paying yearly saves $58 compared with twelve monthly payments.", "Pro is $290 a year on the yearly plan."]
  contradicted: ["The trial runs until February 14.", "Twelve monthly payments would add up to $328.", "Your trial lasts 14 weeks."]
- question: "The jacket is $160. What do I pay with code SPRING25?"
  context: ["Code SPRING25 takes 25% off all outerwear, including jackets. Sales tax of 8% is charged on the discounted price. Shipping is free. The code expires on May 31."]
  supported: ["The code takes $40 off, bringing the jacket to $120 before tax.", "Sales tax adds $9.60.", "You'll pay $129.60 at checkout.", "SPRING25 expires on 31 May."]
  contradicted: ["The code takes $25 off your jacket.", "Tax on this order is $12.80.", "After the discount and tax, the jacket costs $139.60."]
- question: "How long is the trip, and how much time do I have to change trains?"
  context: ["| Leg | From | To | Departs | Arrives |\n|---|---|---|---|---|\n| 1 | Leeds | York | 09:05 | 09:32 |\n| 2 | York | Edinburgh | 09:55 | 12:25 |"]
  supported: ["You have 23 minutes to change at York.", "The whole journey takes 3 hours 20 minutes.", "The second leg is two and a half hours long.", "You reach Edinburgh at 12:25 pm."]
  contradicted: ["There's a 33-minute wait at York.", "From Leeds to Edinburgh takes 2 hours 20 minutes in all.", "Your train leaves Leeds at 9:55."]
- question: "Can I put a $1,400 laptop on my card?"
  context: ["{\"card\": \"Visa ending 4471\", \"credit_limit\": 5000, \"current_balance\": 3750, \"pending\": 0, \"minimum_payment\": 75, \"due_date\": \"2025-11-12\", \"currency\": \"USD\"}"]
  supported: ["You have $1,250 of available credit.", "A $1,400 purchase would take you $150 over your limit.", "You're currently using 75% of your credit line.", "Your $75 minimum payment is due on November 12."]
  contradicted: ["The $1,400 laptop fits within your available credit.", "Your available credit is $2,250.", "The minimum payment is $750."]
- question: "I earn $72,000 and contribute 6% to the retirement plan. What does the company add?"
  context: ["The company matches employee retirement contributions dollar for dollar, up to 4% of salary. Contributions are taken in 12 equal monthly deductions. The match vests after 2 years of service. Employees may contribute up to 15% of salary."]
  supported: ["The company adds $2,880 a year.", "Your own 6% is $4,320 a year, or $360 a month.", "Together, $7,200 goes into your plan each year.", "The match vests after two years."]
  contradicted: ["Your employer will put in $4,320 a year.", "The company match is worth $2,880 a month.", "Your 6% is above the maximum you're allowed to contribute."]
- question: "My blood draw is at 8:30 tomorrow morning, for the lipid panel and the thyroid test. When do I stop eating and what does it cost?"
  context: ["| Test | Fasting | Price | Results in |\n|---|---|---|---|\n| Lipid panel | 12 hours | $45 | 48 hours |\n| Glucose | 8 hours | $18 | 24 hours |\n| Thyroid | none | $62 | 72 hours |"]
  supported: ["Stop eating by 8:30 this evening.", "The two tests cost $107 together.", "Thyroid results take three days.", "The lipid panel needs a 12-hour fast."]
  contradicted: ["You can keep eating until 11:30 tonight.", "Your total is $45 + $62 = $117.", "Lipid results take 48 days."]
- question: "How long has the power been out and when is it coming back? It's 4:10 pm now."
  context: ["{\"outage_id\": \"OT-5521\", \"started\": \"13:40\", \"estimated_restore\": \"18:00\", \"customers_affected\": 2400, \"customers_restored\": 600}"]
  supported: ["The outage began two and a half hours ago.", "Power is expected back in about 1 hour 50 minutes.", "A quarter of the affected customers have been reconnected.", "The estimated restoration time is 6 pm."]
  contradicted: ["The outage started three and a half hours ago.", "There are 1,200 customers still waiting to be reconnected.", "Power should be restored at 6 am."]
- question: "Do we have room to upload another 120 GB of video?"
  context: ["{\"workspace\": \"Northlight Studio\", \"quota_gb\": 500, \"usage_gb\": {\"video\": 290, \"images\": 85, \"documents\": 35}, \"addon\": {\"size_gb\": 100, \"usd_per_month\": 5}}"]
  supported: ["You're using 410 GB of your 500 GB.", "Only 90 GB is free, so the upload is 30 GB too large.", "One add-on would raise your quota to 600 GB.", "Images take up 85 GB."]
  contradicted: ["You have 190 GB free, which is enough for the upload.", "Your quota is 500 TB.", "Video accounts for less than half of the space you're using."]
- question: "My alcove is 1.5 m wide. Will the Alder bookcase fit?"
  context: ["| Model | Width | Height | Weight | Price |\n|---|---|---|---|---|\n| Alder | 135 cm | 200 cm | 42 kg | €249 |\n| Birch | 160 cm | 180 cm | 51 kg | €319 |"]
  supported: ["The Alder fits your alcove with 15 cm to spare.", "The Birch is 10 cm too wide for the space.", "The Alder costs €70 less than the Birch.", "The Alder stands 2 m tall."]
  contradicted: ["The Alder is wider than your 1.5 m alcove.", "The Alder is 135 inches wide.", "You'd save €80 by choosing the Alder over the Birch."]
- question: "I need a compact for 5 days with the full insurance, and I'll drive about 900 km."
  context: ["Compact cars cost €38 per day and SUVs €64 per day. Full insurance is €11 per day. Each rental day includes 150 km, pooled over the rental. Extra distance is charged at €0.20 per km."]
  supported: ["The car and insurance come to 5 × €49 = €245.", "Your five-day rental includes 750 km.", "Driving 900 km would add €30 in distance charges.", "Full insurance costs €11 a day."]
  contradicted: ["Your 900 km is covered by the included distance.", "Insurance for the five days totals €65.", "You get 150 miles per rental day."]
- question: "How much is still to pay on my loan?"
  context: ["{\"loan\": {\"principal\": 9000, \"monthly_payment\": 275, \"total_payments\": 36, \"payments_made\": 14, \"currency\": \"GBP\", \"next_payment\": \"2025-08-01\"}}"]
  supported: ["You have 22 payments to go.", "The remaining instalments add up to £6,050.", "So far you've paid £3,850.", "Your next payment of £275 is on 1 August 2025."]
  contradicted: ["There are 14 payments remaining.", "What's left is 22 × £275 = £6,500.", "You pay £275 a week."]
- question: "I've been here three years and I'm handing in my notice on 6 October. When does it run out?"
  context: ["Employees with under two years of service must give 14 days' notice. Those with two to five years must give 28 days. Those with more than five years must give 56 days. The notice period starts the day after notice is handed in."]
  supported: ["Your notice period ends on 3 November.", "With three years of service, you need to give four weeks' notice.", "The first day of your notice period is 7 October.", "Staff with over five years of service give 56 days' notice."]
  contradicted: ["Your notice will run out on 20 October.", "With your three years of service, the notice period is 56 days.", "You need to give 28 weeks' notice."]
- question: "I need 8 physio sessions. Is the bundle worth it?"
  context: ["A single physiotherapy session costs £55 and lasts 40 minutes. A bundle of 8 sessions costs £380. Bundles are valid for 6 months. Missed appointments are charged at £25."]
  supported: ["Eight single sessions would cost £440.", "The bundle saves you £60.", "With the bundle, each session works out at £47.50.", "A bundle is valid for six months."]
  contradicted: ["You'd save £80 by buying the bundle.", "Paying one session at a time is cheaper than the bundle for eight visits.", "The missed appointment fee is £55."]
- question: "What did my solar panels earn in May and June?"
  context: ["| Month | Generated (kWh) | Exported (kWh) |\n|---|---|---|\n| April | 410 | 180 |\n| May | 520 | 260 |\n| June | 580 | 340 |", "Exported electricity is credited at $0.09 per kWh."]
  supported: ["You exported 600 kWh over May and June.", "Those two months earned you $54 in credit.", "In May you exported half of what you generated.", "Your panels generated 580 kWh in June."]
  contradicted: ["Your export credit for May and June is $99.", "June's exports were 80 kWh lower than May's.", "You exported 180 kWh in May."]
- question: "Our uptime was 99.2% last month and we pay $2,400 a month. Do we get a credit?"
  context: ["We commit to 99.9% monthly uptime. Uptime below 99.9% but at least 99.0% earns a credit of 10% of the monthly fee. Uptime below 99.0% earns 25%. Credits must be claimed within 30 days."]
  supported: ["At 99.2%, you qualify for the 10% credit.", "That's a credit of $240.", "Uptime fell 0.7 percentage points short of the commitment.", "You need to claim within 30 days."]
  contradicted: ["You're due a credit of $600.", "Your 99.2% uptime meets the commitment.", "The credit for your tier is a flat $10."]
- question: "I want to use my gift card and all my points on a $95 order."
  context: ["{\"gift_card_balance_usd\": 37.25, \"loyalty_points\": 1800, \"points_per_dollar_redeemed\": 100, \"can_combine\": true, \"points_expire\": \"2026-03-31\"}"]
  supported: ["Your 1,800 points are worth $18.", "The gift card and points cover $55.25 between them.", "That leaves $39.75 for you to pay.", "Your points expire on March 31, 2026."]
  contradicted: ["Your points are worth $180.", "You'll still owe $49.75 after using both.", "The gift card has $73.25 on it."]
- question: "My tour costs $3,200 and starts on September 20. What do I get back if I cancel today, August 31?"
  context: ["| Days before departure | Refund |\n|---|---|\n| 45 or more | 90% |\n| 15 to 44 | 60% |\n| 14 or fewer | 0% |"]
  supported: ["You're cancelling 20 days before departure.", "You would get $1,920 back.", "Cancelling today means losing $1,280.", "Cancellations 45 or more days ahead are refunded at 90%."]
  contradicted: ["Your refund would be $2,880.", "With 20 days to go, you fall in the no-refund band.", "There are 30 days between today and your departure."]
- question: "What went in and out of my account this week?"
  context: ["{\"opening_balance\": 310.00, \"currency\": \"EUR\", \"transactions\": [{\"name\": \"Salary\", \"amount\": 2150.00}, {\"name\": \"Rent\", \"amount\": -880.00}, {\"name\": \"FreshMart\", \"amount\": -64.30}, {\"name\": \"Metro pass\", \"amount\": -49.00}]}"]
  supported: ["Your outgoings totalled €993.30.", "After these transactions, your balance is €1,466.70.", "You spent just under €1,000 this week.", "A salary payment of €2,150 came in."]
  contradicted: ["You spent €939.30 in total.", "You received €64.30 from FreshMart.", "Your balance fell by €1,156.70 over the week."]
- question: "My salary is £48,000 and I was rated Exceeds. What's my raise and bonus?"
  context: ["| Rating | Raise | Bonus (of current salary) |\n|---|---|---|\n| Meets | 2% | 5% |\n| Exceeds | 4% | 10% |\n| Outstanding | 6% | 15% |", "Raises take effect on 1 April."]
  supported: ["Your salary will rise to £49,920.", "Your bonus comes to £4,800.", "The raise is worth £160 a month before tax.", "The new pay applies from April 1st."]
  contradicted: ["Your new salary will be £52,000.", "An Exceeds rating earns a 15% bonus.", "The raise is 4% of £48,000, which is £1,290."]
- question: "I had my first dose on May 12. When can I have the second, and what's the whole course cost?"
  context: ["The vaccine course consists of three doses. The second dose is given no sooner than 28 days after the first. Each dose costs $85. Patients stay for 15 minutes of observation after each injection."]
  supported: ["The earliest date for your second dose is June 9.", "The full course costs $255.", "Your two remaining doses will cost $170.", "You'll need to stay for 15 minutes after the injection."]
  contradicted: ["You can have the second dose as early as June 2.", "All three doses together cost $85.", "The minimum gap between the first two doses is 28 weeks."]
- question: "I have 7 months left on my Fibre 500 contract. What's the fee to leave?"
  context: ["Fibre 100 costs £26 a month and Fibre 500 costs £42 a month. Customers who leave early pay 50% of the remaining monthly charges. The router must be returned within 14 days. An unreturned router is charged at £60."]
  supported: ["Your remaining charges are 7 × £42 = £294.", "The early exit fee is £147.", "If you keep the router as well, you'd pay £207 altogether.", "You have two weeks to return the router."]
  contradicted: ["Leaving now means an exit fee of £91.", "Fibre 500 is £26 a month.", "The fee works out as £294 ÷ 2 = £174."]
- question: "Can you explain this invoice?"
  context: ["{\"invoice\": \"INV-2087\", \"issued\": \"2025-06-10\", \"due_in_days\": 30, \"lines\": [{\"item\": \"Editor seat\", \"qty\": 12, \"unit\": 20}, {\"item\": \"SSO add-on\", \"qty\": 1, \"unit\": 60}], \"vat_rate\": 0.21, \"prices_exclude_vat\": true, \"currency\": \"EUR\"}"]
  supported: ["The subtotal before VAT is €300.", "VAT adds €63, for a total of €363.", "Payment is due on 10 July 2025.", "VAT is charged at 21%."]
  contradicted: ["The total with VAT is €321.", "The twelve editor seats come to €220 before VAT.", "This invoice falls due on 30 June 2025."]
- question: "We need 250 printed mugs. What's the price?"
  context: ["| Quantity | Price per mug |\n|---|---|\n| 1–99 | $6.00 |\n| 100–299 | $4.80 |\n| 300+ | $4.20 |", "A one-time setup fee of $35 applies to every order. Mugs are packed 25 to a carton."]
  supported: ["At 250 mugs, you pay $4.80 apiece, or $1,200 before setup.", "With the setup fee, the order totals $1,235.", "Your order will fill ten cartons.", "There's a one-off $35 setup fee."]
  contradicted: ["An order of 250 qualifies for the $4.20 price.", "You need 100 more mugs to reach the lowest price tier.", "The mugs alone come to 250 × $4.80 = $1,120."]
- question: "My flight leaves at 6:20 in the morning and it's international. When do I need to be where?"
  context: ["Bag drop opens 3 hours before departure. It closes 60 minutes before international flights and 40 minutes before domestic flights. Boarding gates close 15 minutes before departure. The lounge opens daily at 05:00."]
  supported: ["Bag drop for your flight closes at 5:20 AM.", "You can drop your bags from 3:20 AM.", "Be at the gate before it closes at 6:05 AM.", "The lounge opens at 5 in the morning."]
  contradicted: ["You have until 5:40 AM to drop your bags.", "Your gate closes at 6:05 PM.", "Bag drop opens at 4:20 AM for your flight."]
- question: "The house is $400,000 and I have $60,000 to put down. Will I need mortgage insurance?"
  context: ["Mortgage insurance is required when the down payment is less than 20% of the purchase price. The minimum down payment is 5%. An origination fee of 1% of the loan amount is due at closing. The appraisal costs $550."]
  supported: ["Your $60,000 is 15% of the price, so insurance is required.", "You'd need another $20,000 down to avoid it.", "On a $340,000 loan, the origination fee is $3,400.", "The appraisal fee is $550."]
  contradicted: ["Your $60,000 down payment clears the 20% threshold.", "You would be borrowing $360,000.", "Your origination fee comes to $4,000."]
- question: "How many hours did I log this week against my contract?"
  context: ["{\"contracted_hours\": 37.5, \"timesheet_hours\": {\"Mon\": 8, \"Tue\": 7.5, \"Wed\": 9, \"Thu\": 8.5, \"Fri\": 6}, \"status\": \"submitted\"}"]
  supported: ["You logged 39 hours this week.", "That's an hour and a half more than your contract.", "You averaged 7.8 hours a day.", "On Tuesday you worked 7 hours 30 minutes."]
  contradicted: ["You're 1.5 hours short of your contracted time.", "Your week adds up to 41 hours.", "You worked 9 hours on Friday."]
- question: "How has my weight changed since January? My goal is 80 kg."
  context: ["| Visit | Weight (kg) | Resting pulse (bpm) |\n|---|---|---|\n| 14 January | 92.0 | 78 |\n| 15 April | 88.5 | 74 |\n| 16 July | 85.1 | 70 |"]
  supported: ["You lost 6.9 kg between January and July.", "As of July, you're about 5 kg from your goal.", "That's a drop of 7.5% from your January weight.", "In April you weighed 88.5 kg."]
  contradicted: ["You've gained 6.9 kg since January.", "Your July weight was 85.1 pounds.", "Your resting pulse fell by 12 bpm from January to July."]
- question: "Can I spread my overdue gas bill? I could pay $120 up front."
  context: ["{\"overdue_amount\": 540, \"currency\": \"USD\", \"plans\": [{\"months\": 3, \"interest\": 0}, {\"months\": 6, \"interest\": 0}], \"minimum_upfront\": 100, \"instalments\": \"equal\"}"]
  supported: ["Paying $120 now leaves $420 to spread.", "Over six months, that's $70 a month.", "Your $120 is $20 more than the minimum upfront payment.", "The overdue amount is $540."]
  contradicted: ["After your upfront payment, the three-month plan would be $160 a month.", "Your $120 doesn't reach the minimum upfront payment.", "Your account is $540 in credit."]
- question: "How did my newsletter do?"
  context: ["{\"campaign\": \"October news\", \"sent\": 8200, \"bounced\": 200, \"unique_opens\": 2800, \"unique_clicks\": 400, \"unsubscribes\": 16, \"sent_at_local\": \"2025-10-07T09:00\"}"]
  supported: ["After bounces, 8,000 emails were delivered.", "Of the delivered emails, 35% were opened.", "One in twenty delivered emails got a click.", "Sixteen people unsubscribed."]
  contradicted: ["Your open rate was 28% of delivered emails.", "A total of 400 emails bounced.", "The campaign went out at 9 PM local time."]
- question: "I bought my blender on 15 February 2024 for $180, with the extended cover. When does cover end?"
  context: ["All appliances carry a 12-month warranty from the purchase date. Extended cover adds a further 24 months and costs 15% of the item's price. Each claim under extended cover has a $20 service fee. Repairs take up to 10 business days."]
  supported: ["Your cover runs until February 2027.", "You have three years of cover in total.", "The extended cover on a $180 blender costs $27.", "There is a $20 service fee for each extended cover claim."]
  contradicted: ["Your extended cover ends in February 2026.", "Extended cover for your blender costs $15.", "The standard warranty lasts 24 months."]
- question: "Two adults, a 9-year-old and a 2-year-old, one way with the car. How much is the ferry?"
  context: ["| Ticket | One way |\n|---|---|\n| Adult | NZ$75 |\n| Child (5–15) | NZ$38 |\n| Under 5 | Free |\n| Car | NZ$160 |", "The ferry departs at 13:15 and the crossing takes 3 hours 30 minutes."]
  supported: ["Passenger fares for your family add up to NZ$188.", "With the car, the total is NZ$348.", "You'll arrive at 4:45 pm.", "Taking a car costs NZ$160 one way."]
  contradicted: ["Your 2-year-old's ticket is NZ$38.", "The total including the car is NZ$386.", "The ferry gets in at 3:45 pm."]
- question: "I made 5 withdrawals at other banks' ATMs this month on my Everyday account. What are the fees?"
  context: ["The Everyday account has a monthly fee of $4. It includes 2 free withdrawals a month at other banks' ATMs, and each further one costs $2.50. The Premier account costs $15 a month with unlimited free withdrawals. The daily cash limit is $800 on both."]
  supported: ["Three of your five withdrawals are chargeable.", "Your ATM fees come to $7.50.", "With the monthly fee, you'll pay $11.50, which is $3.50 less than Premier.", "You can take out up to $800 a day."]
  contradicted: ["You'll be charged $12.50 for the withdrawals.", "Premier would have cost you less this month.", "The cash limit is $800 per week."]
- question: "I normally make $1,250 a week. What will I get if I take all of the parental leave?"
  context: ["Parental leave lasts up to 16 weeks. The first 10 weeks are paid at full salary. The remaining weeks are paid at 60%. Employees must apply at least 30 days in advance."]
  supported: ["The first ten weeks will pay $12,500 in total.", "For the last six weeks you'll get $750 a week.", "Over the whole leave you'd receive $17,000.", "Apply at least 30 days ahead."]
  contradicted: ["The reduced-pay period lasts eight weeks.", "Your pay drops to $500 a week after week ten.", "You can take up to 16 months of leave."]
- question: "I need two fillings and a cleaning. I'm on the membership plan. What's the cost and how long will it take?"
  context: ["| Treatment | Standard price | Time |\n|---|---|---|\n| Cleaning | $90 | 30 min |\n| Filling (each) | $140 | 45 min |\n| Crown | $950 | 90 min |", "Members get 10% off all treatments."]
  supported: ["Before your discount, the work comes to $370.", "As a member, you'll pay $333.", "Allow two hours for all three treatments.", "A cleaning takes half an hour."]
  contradicted: ["Your membership brings the total down to $360.", "Each filling takes 90 minutes.", "The standard price is 2 × $140 + $90 = $320."]
- question: "I need to put 40 kWh into my car with a 7 kW charger. How much cheaper is it overnight?"
  context: ["The off-peak rate is 9p per kWh and applies from 23:30 to 05:30. At all other times the rate is 30p per kWh. A smart meter is required. There is no exit fee."]
  supported: ["Charging 40 kWh off-peak costs £3.60.", "You'd save £8.40 compared with the daytime rate.", "The off-peak window is six hours long.", "Cheap rates start at 11:30 pm."]
  contradicted: ["The same charge would cost £120 in the daytime.", "Off-peak electricity is £9 per kWh.", "The off-peak period ends at 5:30 pm."]
- question: "I deleted a project on November 20. It was a 3.4 GB export. Can I restore it or re-import it on Basic?"
  context: ["| Plan | Deleted projects kept for | Max import size |\n|---|---|---|\n| Basic | 15 days | 2 GB |\n| Plus | 60 days | 5 GB |\n| Enterprise | 365 days | 20 GB |"]
  supported: ["On Basic, the project is kept until December 5.", "Your 3.4 GB file is 1.4 GB over the Basic import limit.", "Plus keeps deleted projects four times as long as Basic.", "Plus allows imports of up to 5 GB."]
  contradicted: ["Basic will hold your deleted project until December 15.", "The 3.4 GB export is too large even for Plus.", "Imports on Basic are capped at 2 MB."]
- question: "Could I get 750 grams of the cheddar and half a kilo of olives?"
  context: ["{\"deli\": [{\"name\": \"Aged cheddar\", \"price_per_kg\": 24.00}, {\"name\": \"Green olives\", \"price_per_kg\": 13.00}, {\"name\": \"Smoked ham\", \"price_per_kg\": 31.00}], \"minimum_delivery_order\": 30.00, \"currency\": \"CAD\"}"]
  supported: ["The cheddar comes to 0.75 × $24 = $18.", "Your order totals $24.50.", "You need another $5.50 to reach the delivery minimum.", "Green olives are CAD 13 per kilo."]
  contradicted: ["Half a kilo of olives costs $7.50.", "This order is large enough for delivery.", "The cheddar is $24 per pound."]
- question: "Do I have enough miles for two one-way tickets to Lisbon?"
  context: ["{\"miles_balance\": 48730, \"awards_one_way\": [{\"to\": \"Lisbon\", \"miles\": 27500, \"taxes_usd\": 86}, {\"to\": \"Mexico City\", \"miles\": 15000, \"taxes_usd\": 54}]}"]
  supported: ["Two tickets to Lisbon need 55,000 miles, so you're 6,270 short.", "You have roughly 49,000 miles.", "Taxes for two Lisbon tickets would be $172.", "A one-way award to Mexico City is 15,000 miles."]
  contradicted: ["Your balance covers both Lisbon tickets.", "Booking one Lisbon ticket would leave you with 23,230 miles.", "Taxes to Lisbon are $54 per ticket."]
- question: "我想买4盒龙井茶，用上满减一共多少钱？"
  context: ["龙井茶每盒88元，铁观音每盒65元。单笔订单满300元减40元，每单限减一次。满99元包邮。付款后48小时内发货。"]
  supported: ["4盒龙井茶的原价是4 × 88 = 352元。", "满减后您实付312元。", "优惠后平均每盒78元。", "付款后48小时内会发货。"]
  contradicted: ["满减后您需要支付322元。", "您的订单金额还没达到300元的满减门槛。", "龙井茶每盒65元。"]
- question: "我和爱人买两张二等座，要多少钱？几点到？"
  context: ["{\"车次\": \"G7315\", \"出发时间\": \"14:20\", \"历时分钟\": 105, \"票价_元\": {\"二等座\": 117, \"一等座\": 187, \"商务座\": 350}}"]
  supported: ["两张二等座共234元。", "列车将在下午4点05分到达。", "如果改买一等座，每张要多付70元。", "G7315次下午2点20分发车。"]
  contradicted: ["两张二等座合计244元。", "全程需要1小时05分钟。", "列车凌晨2点20分出发。"]
- question: "我有5万元，存两年定期能拿多少利息？"
  context: ["| 存期 | 年利率 | 起存金额 |\n|---|---|---|\n| 一年 | 1.5% | 1000元 |\n| 两年 | 1.8% | 1万元 |\n| 三年 | 2.2% | 10万元 |", "按单利计息，到期一次还本付息。"]
  supported: ["两年的利息是50000 × 1.8% × 2 = 1800元。", "到期本息合计51,800元。", "您的5万元达不到三年期的起存金额。", "两年期的年利率为1.8%。"]
  contradicted: ["存满两年一共可得利息900元。", "两年期的月利率是1.8%。", "到期后您可以取回68,000元。"]
- question: "我工龄12年，今年已经休了4天年假，还剩几天？"
  context: ["工龄满1年不满10年的员工，每年享有5天年假。满10年不满20年的，每年10天。满20年的，每年15天。年假须提前3个工作日申请。"]
  supported: ["您今年还剩6天年假。", "按12年工龄计算，您每年有10天年假。", "您已经用掉了全年年假的40%。", "休年假需要提前三个工作日申请。"]
  contradicted: ["您今年的年假只剩1天了。", "您的工龄对应每年15天年假。", "再过5年，您的工龄就满20年了。"]
- question: "我要做腹部彩超和血常规，医保报销后自己付多少？"
  context: ["| 项目 | 费用 | 出报告时间 |\n|---|---|---|\n| 血常规 | 30元 | 40分钟 |\n| 腹部彩超 | 170元 | 20分钟 |\n| 胸部CT | 320元 | 2小时 |", "以上项目医保均报销70%，无起付线。"]
  supported: ["两项检查合计200元。", "医保可以报销140元。", "报销后您自付60元。", "血常规40分钟出报告。"]
  contradicted: ["您需要自己支付140元。", "腹部彩超的费用是320元。", "血常规要等40小时才出报告。"]
- question: "我家这个月用了260度电，电费是多少？"
  context: ["每月用电200度及以内的部分，每度0.5元。超过200度至400度的部分，每度0.6元。超过400度的部分，每度0.8元。电费须在次月15日前缴清。"]
  supported: ["您有60度电按第二档计费。", "本月电费为100 + 36 = 136元。", "您的用电量距离第三档还有140度。", "第一档电价是每度五角。"]
  contradicted: ["您本月的电费是156元。", "260度电全部在第一档范围内。", "第二档每度0.8元。"]
- question: "我们有35个人，买专业版一年要多少钱？"
  context: ["{\"套餐\": [{\"名称\": \"基础版\", \"每人每年_元\": 240, \"人数上限\": 20}, {\"名称\": \"专业版\", \"每人每年_元\": 600, \"人数上限\": 200}], \"优惠\": \"30人及以上享九折\"}"]
  supported: ["35人的专业版原价为每年21,000元。", "打九折后，一年是18,900元。", "您的团队比基础版的人数上限多15人。", "专业版最多支持200人。"]
  contradicted: ["九折优惠可以为您省下3,100元。", "专业版每人每月600元。", "35人还达不到享受折扣的人数要求。"]
- question: "我的托运行李有26公斤，经济舱，要补多少钱？航班是上午10点10分的。"
  context: ["经济舱免费托运行李额为20公斤，公务舱为30公斤。超出部分每公斤收费25元。值机柜台在起飞前45分钟关闭。随身行李不得超过5公斤。"]
  supported: ["您26公斤的行李超重6公斤。", "您需要补交150元超重费。", "您这班航班的值机柜台上午9点25分关闭。", "随身行李限重5千克。"]
  contradicted: ["26公斤没有超过经济舱的免费额度。", "超重费是6 × 25 = 175元。", "经济舱可以免费托运20斤行李。"]
- question: "耳机是8月28日签收的，买的时候499元，最晚哪天能退？能退多少？"
  context: ["商品自签收次日起7天内可无理由退货。无理由退货的运费12元从退款中扣除。质量问题可在15天内换货。退款在3个工作日内原路退回。"]
  supported: ["您最晚可以在9月4日申请无理由退货。", "扣除运费后，您能收到487元退款。", "退货期限从8月29日开始计算。", "退款会在三个工作日内原路退回。"]
  contradicted: ["无理由退货的最后一天是9月7日。", "扣掉运费后实际退款为477元。", "退货运费是12美元。"]
- question: "这笔消费分12期的话，每个月还多少？"
  context: ["{\"消费金额\": 7200, \"币种\": \"CNY\", \"分期方案\": [{\"期数\": 6, \"每期手续费率\": \"0.7%\"}, {\"期数\": 12, \"每期手续费率\": \"0.5%\"}], \"说明\": \"本金按月平均摊还，手续费按消费总额逐期收取\"}"]
  supported: ["分12期，每期本金是600元。", "加上36元手续费，每月共还636元。", "12期的手续费总共432元。", "这笔消费的金额是人民币7,200元。"]
  contradicted: ["分12期的话，每月连本带费要还660元。", "12期方案的每期手续费率为0.7%。", "这笔消费的金额是7,200港元。"]
- question: "我去上海出差3天，住了2晚，每晚560元，能报销多少？"
  context: ["| 城市 | 住宿上限（每晚） | 餐补（每天） |\n|---|---|---|\n| 上海 | 500元 | 120元 |\n| 成都 | 380元 | 90元 |", "超出住宿上限的部分由员工自理。"]
  supported: ["您的房费每晚超标60元。", "三天的餐补共360元。", "住宿加餐补一共可以报销1,360元。", "上海的住宿上限是每晚500元。"]
  contradicted: ["您两晚1,120元的房费都在标准之内。", "您需要自己承担的房费一共是180元。", "上海的餐补是每天90元。"]
- question: "我这个月流量还剩多少？话费够扣下个月的月租吗？"
  context: ["{\"月租_元\": 59, \"话费余额_元\": 42.5, \"流量总量_GB\": 30, \"已用流量_GB\": 22.5, \"下次扣费日\": \"2025-12-01\"}"]
  supported: ["您本月还剩7.5GB流量。", "您已经用了四分之三的流量。", "余额不够扣月租，还差16.5元。", "下次扣费日是2025年12月1日。"]
  contradicted: ["您的剩余流量为8.5GB。", "扣完下个月的月租后，您还会剩16.5元。", "您目前欠费42.5元。"]
