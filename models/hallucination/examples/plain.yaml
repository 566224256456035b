# Short, plain cases of the kind that the public sets lack. Written and labelled by a language model.
# Each context comes with answers that it supports, that it contradicts, and that it leaves unsupported.
- question: How long do I have to return a jacket?
  context: Items can be returned within 30 days of delivery if they are unworn.
  supported: [You have 30 days from delivery to send it back., "As long as it is unworn, you can return it within 30 days.", Unworn items may be returned for up to thirty days after they arrive., 未穿过的商品可以在收货后30天内退货。]
  contradicted: [You can return items within 60 days of delivery., Items cannot be returned., Worn items can be returned too., 商品可以在收货后90天内退货。]
  unsupported: [We also pay for the return postage., Returns earn you a loyalty voucher., 退货运费由商家承担。]
- question: Who runs the lab?
  context: The genetics lab is led by Maria Okafor, who joined the institute in 2014.
  supported: [Maria Okafor heads the genetics lab., "The lab is run by Maria Okafor, at the institute since 2014.", Maria Okafor., She has been with the institute since 2014.]
  contradicted: [The genetics lab is led by Peter Lindqvist., Maria Okafor joined the institute in 2009., Maria Okafor does not lead the genetics lab., Helen Park.]
  unsupported: [Maria Okafor won a Nobel Prize., The lab employs forty researchers.]
- question: What's the weather in Oslo?
  context: '{"city": "Oslo", "temperature_c": -3, "condition": "snow", "wind_kph": 20}'
  supported: [It is -3°C and snowing in Oslo., "Oslo has snow right now, with winds of 20 km/h.", It's currently snowy in Oslo at 3 degrees below zero., 奥斯陆正在下雪，气温零下3度。]
  contradicted: [It is 12°C in Oslo., It's sunny in Oslo., The wind in Oslo is 45 km/h., 奥斯陆今天是晴天。, 奥斯陆现在的气温是15度。]
  unsupported: [Tomorrow will bring thunderstorms., Humidity is 80%.]
- question: Where is my order?
  context: '{"order_id": "B5521", "status": "delivered", "carrier": "DHL", "delivered_on": "2025-03-14", "refundable": false}'
  supported: [Your order B5521 was delivered on 14 March 2025., DHL has delivered your package., "Your parcel arrived on March 14, 2025.", The order is not refundable., 您的订单已由DHL送达。]
  contradicted: [Your order is still being processed., Your order was delivered by FedEx., Your order was delivered on 18 March 2025., The order is refundable., Your order was delivered on 14 April 2025., 您的订单已被取消。]
  unsupported: [A neighbour signed for it.]
- question: What do the plans cost?
  context: "| Plan | Price | Seats |\n|---|---|---|\n| Starter | $12 | 3 |\n| Team | $48 | 15 |\n| Business | $150 | 60 |"
  supported: [The Team plan costs $48., Starter comes with 3 seats., The Business plan is $150 and includes 60 seats., You get 15 seats on the Team plan., Team套餐的价格是48美元。]
  contradicted: [The Team plan costs $12., Starter comes with 15 seats., The Business plan costs $199., The Business plan includes 15 seats., Team套餐的价格是99美元。]
  unsupported: [Every plan has a free trial.]
- question: Can I take this with alcohol?
  context: Do not drink alcohol while taking this medicine. The usual dose is 200 mg twice a day.
  supported: [You should avoid alcohol while on this medicine., The normal dose is 200 mg two times daily., "No, you must not drink alcohol while you take it."]
  contradicted: [You can drink alcohol while taking this medicine., The usual dose is 400 mg twice a day., The usual dose is 200 mg once a day., 服用此药期间可以饮酒。]
  unsupported: [It may cause drowsiness and headaches.]
- question: How did the quarter go?
  context: Revenue rose 8% to $4.2 million in the third quarter, while costs fell slightly.
  supported: [Third-quarter revenue grew by 8%., Revenue climbed to $4.2 million., Costs went down a little., "Revenue reached $4,200,000.", 第三季度收入增长了8%。]
  contradicted: [Revenue fell 8% in the third quarter., Revenue rose to $4.2 billion., Costs increased., Revenue rose 18%., 第三季度收入下降了8%。]
  unsupported: [The growth came from new customers in Asia.]
- question: Who won the final?
  context: Norway beat Denmark 3-1 in the final on Saturday.
  supported: [Norway won the final., Denmark lost to Norway on Saturday., Norway defeated Denmark 3-1., 挪威在决赛中击败了丹麦。]
  contradicted: [Denmark beat Norway in the final., The final was on Monday., Norway beat Sweden in the final., Denmark won., 丹麦在决赛中击败了挪威。]
  unsupported: [The winning goal came from a penalty.]
- question: When does my flight leave?
  context: Flight LH402 departs Frankfurt at 13:25 from gate Z18 and lands in Newark.
  supported: [Your flight leaves at 1:25 PM., LH402 takes off from Frankfurt at 13:25., You board at gate Z18., The flight goes to Newark.]
  contradicted: [Your flight departs at 3:25 PM., The flight departs from Munich., It leaves from gate B44., The flight lands in Boston.]
  unsupported: [Lunch is served on board.]
- question: Is the pool heated?
  context: The hotel has an outdoor pool, which is not heated. Breakfast is included in the room rate. Pets are not allowed.
  supported: ["No, the pool isn't heated.", Breakfast comes with the room., You cannot bring pets., The hotel's pool is outdoors., 酒店不允许携带宠物。]
  contradicted: ["Yes, the pool is heated.", Pets are allowed., Breakfast costs extra., The pool is indoors., Breakfast is not included in the room rate., 酒店允许携带宠物。]
  unsupported: [The hotel has a rooftop bar., There is a free airport shuttle., 酒店提供免费接机服务。]
- question: What is my balance?
  context: 'balance: 1,284.50 EUR'
  supported: ["Your balance is €1,284.50.", You have 1284.50 euros in your account., "Your current account balance is 1,284.50 EUR.", 您的余额为1284.50欧元。]
  contradicted: ["Your balance is €1,824.50.", You have 284 euros., 您的余额为2000欧元。]
  unsupported: [Your last payment went to a grocery store.]
- question: How do I reset the router?
  context: To reset the router, hold the button on the back for 10 seconds. The light turns orange, and all settings are erased.
  supported: [Press and hold the rear button for ten seconds., Resetting wipes all of your settings., The light will go orange., Keep the button on the back pressed for 10 seconds to reset it.]
  contradicted: [Hold the button on the back for 30 seconds., The light turns green., Your settings are kept., Hold the button on the front for 10 seconds.]
  unsupported: [Then log in with the password printed on the box.]
- question: Tell me about the novel.
  context: The Salt Road was written by Ines Carvalho and published in Lisbon in 1987. It follows two sisters.
  supported: [Ines Carvalho wrote The Salt Road., The novel came out in 1987., It is a story about two sisters., The book first appeared in Lisbon.]
  contradicted: [The Salt Road was written by Jorge Amado., It was published in Madrid., It follows two brothers., It follows three sisters., It was published in 1978.]
  unsupported: [It was later made into a film., The novel sold a million copies., 这部小说后来被改编成了电影。]
- question: Is it in stock?
  context: '[{"name": "Desk lamp", "price": 35, "in_stock": true}, {"name": "Floor lamp", "price": 90, "in_stock": false}]'
  supported: [The desk lamp is in stock., The floor lamp is not in stock., The floor lamp costs $90., The floor lamp is out of stock., The desk lamp is available for $35.]
  contradicted: [The floor lamp is in stock., The desk lamp costs $90., The desk lamp is not in stock., The desk lamp is sold out.]
  unsupported: [Both come with a lifetime warranty.]
- question: Did the deploy work?
  context: 'Deployment failed: the database migration timed out after 120 seconds.'
  supported: [The deployment failed because the database migration timed out., The deploy did not succeed., The migration hit a timeout after 120 seconds., 部署失败了，原因是数据库迁移超时。]
  contradicted: [The deployment succeeded., The migration timed out after 20 seconds., The database migration completed successfully., 部署成功了。]
  unsupported: [The deployment failed because the disk was full., I have rolled back to the previous release.]
- question: How much leave do I get?
  context: Full-time employees receive 25 days of paid leave a year. Part-time employees receive 12 days. Unused leave expires in March.
  supported: [Full-time staff get 25 paid days off each year., Part-timers are entitled to 12 days., Any leave that you don't use runs out in March.]
  contradicted: [Part-time employees receive 25 days., Full-time employees receive 12 days of paid leave., Unused leave never expires., Unused leave expires in June.]
  unsupported: [Managers get a company car.]
- question: What is the capital?
  context: Canberra is the capital of Australia. Sydney is its largest city.
  supported: [The capital of Australia is Canberra., Canberra., Sydney is the biggest city in Australia., 澳大利亚的首都是堪培拉。]
  contradicted: [Sydney is the capital of Australia., The capital is Melbourne., Canberra is the largest city., 澳大利亚的首都是悉尼。]
  unsupported: [Canberra was designed by an American architect.]
- question: Book me a table.
  context: '{"confirmed": true, "restaurant": "Casa Verde", "time": "19:30", "guests": 4}'
  supported: [Your table for 4 at Casa Verde is confirmed for 7:30 PM., I've booked Casa Verde for four people at 19:30., Your reservation is confirmed., 已为您预订Casa Verde，共4位。]
  contradicted: [Your table is booked for 8:30 PM., The booking is for 6 guests., Your reservation is not confirmed., I booked a table at Blue Lotus.]
  unsupported: [You will be seated on the terrace.]
- question: What did the study find?
  context: In the trial, patients who exercised daily slept better than those who did not. No serious side effects were reported.
  supported: [Daily exercise was linked to better sleep., The trial reported no serious side effects., People who worked out every day had better sleep.]
  contradicted: [Patients who exercised daily slept worse., Serious side effects were reported., Exercise made no difference to sleep.]
  unsupported: [The trial was funded by a sportswear company., Exercise also lowered blood pressure.]
- question: What does the API allow?
  context: The API allows 600 requests per minute. Keys must be sent in the Authorization header. Version 1 is deprecated.
  supported: [You can make up to 600 requests a minute., Put your key in the Authorization header., The rate limit is 600 requests per minute., Version 1 has been deprecated.]
  contradicted: [The API allows 600 requests per second., Keys must be sent in the query string., The limit is 60 requests per minute., Version 2 is deprecated.]
  unsupported: [Responses are cached for an hour.]
- question: 图书馆几点关门？
  context: 图书馆每天上午9点开门，晚上8点关门，周一闭馆。
  supported: [图书馆晚上8点关门。, 图书馆周一不开放。, 开馆时间是早上九点。, The library closes at 8 PM., The library is closed on Mondays.]
  contradicted: [图书馆晚上10点关门。, 图书馆周一正常开放。, 图书馆周三闭馆。, The library opens at 7 AM.]
  unsupported: [馆内设有咖啡厅。, 办理借书证需要押金。, The library has a rooftop garden.]
- question: 公司是谁创办的？
  context: 青云科技由李明于2008年在杭州创立，主要生产工业机器人。
  supported: [青云科技的创始人是李明。, 这家公司成立于2008年。, 公司在杭州成立，主营工业机器人。, 李明。, The company was founded in Hangzhou in 2008.]
  contradicted: [青云科技由王强创立。, 青云科技于2018年创立。, 青云科技是在深圳创立的。, 公司主要生产化妆品。, The company was founded in Beijing.]
  unsupported: [公司已在香港上市。, 公司目前有三千名员工。, Li Ming studied physics in Germany.]
- question: 可以退货吗？
  context: 商品签收后七天内可无理由退货，定制商品不支持退货。
  supported: [签收后7天内可以无理由退货。, 定制的商品不能退。, 您在收到货的七天之内都可以申请退货。, Custom items cannot be returned.]
  contradicted: [签收后十五天内可无理由退货。, 定制商品支持退货。, 所有商品都不能退货。, You can return goods within 30 days.]
  unsupported: [退款会原路返回到您的银行卡。, 退货时会赠送优惠券。]
- question: 上海天气怎么样？
  context: '{"城市": "上海", "天气": "小雨", "气温": 16, "风力": "3级"}'
  supported: [上海现在有小雨，气温16度。, 上海今天下小雨。, 目前风力为三级。, It is raining lightly in Shanghai.]
  contradicted: [上海今天是晴天。, 上海气温26度。, 上海风力8级。, It is 30 degrees in Shanghai.]
  unsupported: [明天会有台风登陆。, 空气质量为优。]
- question: 票价是多少？
  context: "| 票种 | 价格 |\n|---|---|\n| 成人票 | 120元 |\n| 学生票 | 60元 |\n| 儿童票 | 免费 |"
  supported: [成人票120元。, 学生票的价格是六十元。, 儿童不用花钱买票。, A student ticket costs 60 yuan.]
  contradicted: [成人票60元。, 学生票的价格是80元。, 儿童票需要30元。, An adult ticket costs 200 yuan.]
  unsupported: [门票包含一顿午餐。]
- question: 业绩如何？
  context: 去年公司营业收入为3.5亿元，同比增长12%，净利润有所下降。
  supported: [去年营收达到3.5亿元。, 收入比前一年增加了12%。, 净利润减少了。, Revenue grew by 12% last year.]
  contradicted: [去年营业收入同比下降12%。, 去年营业收入为5.3亿元。, 净利润有所上升。, Net profit increased.]
  unsupported: [增长主要来自海外市场。, 董事会决定派发股息。]
- question: 比赛谁赢了？
  context: 在周日的决赛中，广东队以98比91战胜了辽宁队。
  supported: [广东队赢得了决赛。, 辽宁队输给了广东队。, 决赛比分是98比91。]
  contradicted: [辽宁队战胜了广东队。, 广东队战胜了新疆队。, 决赛在周五举行。, 广东队以108比91获胜。]
  unsupported: [现场有两万名观众。, 主教练赛后宣布退休。]
- question: 这个药怎么吃？
  context: 本品每日三次，每次两片，饭后服用。孕妇禁用。
  supported: [每天吃3次，每次2片。, 应在饭后服用。, 孕妇不能服用这个药。, Take it after meals.]
  contradicted: [每日三次，每次四片。, 本品应饭前服用。, 孕妇可以服用。, Pregnant women can take it.]
  unsupported: [服药后可能会头晕。, 需要放在冰箱里冷藏。]
- question: 我的快递到哪了？
  context: '{"tracking_no": "SF8842", "status": "in transit", "location": "Wuhan", "eta_days": 2}'
  supported: [您的快递正在运输中，目前在武汉。, 预计2天后送达。, "Your parcel is on its way, and is now in Wuhan."]
  contradicted: [您的快递已经签收。, 快递目前在成都。, 预计5天后送达。]
  unsupported: [快递员会提前给您打电话。]
- question: 介绍一下这款手机。
  context: 星河X2手机配备6.7英寸屏幕和5000毫安时电池，支持无线充电。机身有黑色和白色两种颜色。该机不带耳机孔，售价3299元。整机保修一年，电池保修半年。
  supported: [星河X2的屏幕为6.7英寸，电池容量是5000毫安时，还可以无线充电。, 这款手机有黑、白两种配色可选，价格为3299元。, 需要注意的是，它没有耳机孔。, 售后方面，整机享有一年保修，而电池的保修期为半年。]
  contradicted: [星河X2的屏幕为6.1英寸，电池容量是5000毫安时，还可以无线充电。, 这款手机不支持无线充电。, 该机带有耳机孔，售价3299元。, 机身有红色和蓝色两种颜色。]
  unsupported: [它搭载了最新的旗舰芯片，拍照效果在同价位中排名第一。, 这款手机支持防水，可以在游泳时使用。]
- question: 怎么申请报销？
  context: 员工出差结束后应在十个工作日内提交报销申请，并附上发票原件。申请由部门经理审批，超过五千元的还需财务总监签字。款项在审批通过后的次月随工资发放。
  supported: [首先，您需要在出差回来后的10个工作日之内提交申请，同时附上原始发票。, 报销申请要先经过部门经理审批。, 如果金额超过5000元，还要请财务总监签字。, 审批通过后，报销款会在下个月和工资一起发放。]
  contradicted: [您需要在出差结束后三十个工作日内提交报销申请。, 报销申请由人事专员审批。, 申请报销时不需要发票。]
  unsupported: [您也可以通过手机应用拍照上传，系统会自动识别金额。, 出差期间每天还有餐饮补贴。]
- question: 这座塔有什么历史？
  context: 望江塔始建于明代，高42米，共七层。清末毁于火灾，1986年按原样重建。现为省级文物保护单位，每年接待游客约二十万人次。
  supported: [望江塔最早建于明朝，一共有7层，高度为42米。, 这座塔在清朝末年被大火烧毁，后来于1986年依照原貌重新修建。, 如今它是省级文物保护单位，每年大约有20万人次前来参观。, The tower was destroyed by fire and rebuilt in 1986.]
  contradicted: [望江塔始建于唐代，高42米。, 这座塔在清末毁于地震，1986年重建。, 望江塔共九层。, The tower is 80 metres tall.]
  unsupported: [相传诗人李白曾在塔上题诗。, 塔内藏有大量珍贵的佛经。]
- question: Can I cancel my subscription?
  context: Subscriptions renew automatically on the first of each month. Customers may cancel at any time from the Billing page. Cancellation takes effect at the end of the current billing period. Partial months are not refunded. Data is kept for 90 days after cancellation.
  supported: ["Yes, you can cancel whenever you like by going to the Billing page.", "Once you cancel, you'll keep your subscription until the current billing period ends.", "Please note that we don't give refunds for part of a month.", "Your data stays with us for 90 days after you cancel.", Your plan renews by itself at the start of every month., "To cancel, just head over to the Billing page.", 您可以随时在账单页面取消订阅。, 取消后数据会保留90天。]
  contradicted: [Cancellation takes effect immediately., You will get a refund for the rest of the month., Your data is deleted as soon as you cancel., Subscriptions renew once a year., "You can only cancel by phone.", 取消后数据会保留30天。]
  unsupported: [There is a $25 cancellation fee., You can also pause your subscription for a while., Students get a discount on the first year.]
- question: What happened at the plant?
  context: A fire broke out at the Hallam chemical plant near Leeds early on Tuesday, injuring four workers. Around 60 firefighters brought the blaze under control by noon. Residents were told to keep their windows closed. The cause is under investigation, said fire chief Dana Whitlock.
  supported: ["Four workers were hurt when a fire started at the Hallam chemical plant, close to Leeds, on Tuesday morning.", It took about 60 firefighters until midday to get the fire under control., People living nearby were advised to shut their windows., "According to Dana Whitlock, the fire chief, investigators are still looking into the cause.", There was a fire at a chemical plant.]
  contradicted: ["Four workers were killed when a fire broke out at the Hallam chemical plant near Leeds early on Tuesday.", "A fire broke out at the Hallam chemical plant near Bristol early on Tuesday, injuring four workers.", Around 200 firefighters brought the blaze under control by noon., Nobody was injured., "The cause is under investigation, said fire chief Mark Ellis.", Residents were told to keep their windows open.]
  unsupported: [The fire was caused by an electrical fault., The plant will stay closed for six months., The owner has been arrested., Two nearby schools were evacuated.]
- question: How do I install it?
  context: Install the client with pip. Python 3.10 or newer is required. Windows is not supported. After installing, run the login command to store your token. Tokens expire after 24 hours.
  supported: [You'll need Python 3.10 or later., "First, use pip to install the client.", "Next, run the login command so that your token is saved.", "Keep in mind that a token is only valid for 24 hours.", "Unfortunately, the client doesn't work on Windows.", Tokens last one day., 需要Python 3.10或更高版本。]
  contradicted: [Python 3.7 or newer is required., The client runs on Windows., Tokens never expire., Install the client with npm., Tokens expire after 24 days.]
  unsupported: [The client also needs Docker., Logs are written to your home folder.]
- question: Tell me about Marta Ruiz.
  context: Marta Ruiz (born 4 May 1961 in Seville) is a Spanish marine biologist. She studied at the University of Cadiz and has taught in Lisbon since 1998. She is known for her work on octopus behaviour. Her husband, Paulo Neves, is a painter.
  supported: [Marta Ruiz is a marine biologist from Spain who is best known for studying how octopuses behave., She was born in Seville in 1961., Ruiz was educated at the University of Cadiz., She has been teaching in Lisbon since 1998., She is married to the painter Paulo Neves., "Her birthday is May 4.", 她是一位西班牙海洋生物学家。]
  contradicted: [Marta Ruiz was born in Lisbon., Marta Ruiz is a Portuguese marine biologist., Marta Ruiz is a painter., She was born in 1998., She studied at the University of Oxford., She is known for her work on dolphin behaviour., Paulo Neves is her brother., 她出生于马德里。]
  unsupported: [She has three children., She received the national science medal in 2010., Ruiz has written several bestselling books.]
- question: Is my payment through?
  context: '{"payment": {"id": "pay_8812", "amount": 249.99, "currency": "USD", "status": "declined", "reason": "insufficient_funds", "card": {"brand": "Visa", "last4": "4242"}}}'
  supported: [Your payment of $249.99 was declined., The payment didn't go through because of insufficient funds., The Visa card ending in 4242 was declined., It looks like there wasn't enough money on the card., 这笔249.99美元的付款因余额不足被拒绝。]
  contradicted: [Your payment of $249.99 was successful., The payment was declined because the card has expired., The Mastercard ending in 4242 was declined., Your payment of $294.99 was declined., The card ending in 1881 was declined., 您的付款已成功。]
  unsupported: [We will retry the charge tomorrow., A late fee has been added to your account.]
- question: What's on my calendar?
  context: '{"events": [{"title": "Design review", "start": "2025-06-03T10:00", "room": "Atlas", "organizer": "Priya"}, {"title": "Budget meeting", "start": "2025-06-03T15:30", "room": "Orion", "organizer": "Tom"}]}'
  supported: [You have a design review at 10 AM in the Atlas room., "The budget meeting starts at 3:30 PM in Orion.", Priya is organizing the design review., You have two events on June 3., Tom set up the budget meeting.]
  contradicted: [The design review is in the Orion room., The budget meeting starts at 10 AM., Tom is organizing the design review., The design review is on June 5., You have no events.]
  unsupported: [You also have lunch with Karen., The design review has been moved online.]
- question: Do you ship abroad?
  context: "Shipping\nStandard shipping takes 3-5 business days and costs $4.99.\nExpress shipping takes 1-2 business days and costs $14.99.\nOrders over $50 ship free.\nWe ship to the US and Canada only."
  supported: [We only deliver to the United States and Canada., Standard delivery is $4.99 and arrives in 3 to 5 business days., "If you need it sooner, express shipping gets it to you in 1-2 business days for $14.99.", Shipping is free when you spend more than $50., "No, we don't ship to Europe.", "Yes, we can send your order to Canada."]
  contradicted: [We ship worldwide., Express shipping costs $4.99., Standard shipping takes 1-2 business days., Orders under $50 ship free., Orders over $35 ship free., We ship to Mexico.]
  unsupported: [You can pick up your order in one of our stores., All parcels are insured against damage.]
- question: What does the warranty cover?
  context: The warranty covers manufacturing defects for two years from the date of purchase. It does not cover water damage or accidental drops. To make a claim, email support with your receipt. Repairs usually take ten days.
  supported: [You're covered against manufacturing defects for 2 years after you buy the product., Water damage isn't covered., "If you dropped it, the warranty won't apply.", You can file a claim by sending your receipt to support by email., A repair normally takes around 10 days., It comes with a two-year warranty., The warranty lasts 24 months.]
  contradicted: [The warranty covers water damage., It comes with a lifetime warranty., The warranty covers manufacturing defects for five years from the date of purchase., You don't need a receipt to make a claim., Accidental drops are covered for two years.]
  unsupported: [We lend you a replacement device during the repair., The warranty can be transferred to a new owner.]
- question: How does photosynthesis work?
  context: Photosynthesis takes place in chloroplasts. Plants use sunlight to convert carbon dioxide and water into glucose, releasing oxygen. The pigment chlorophyll absorbs mostly red and blue light.
  supported: ["Using energy from the sun, plants turn water and carbon dioxide into glucose.", Oxygen is given off in the process., It happens inside the chloroplasts., Chlorophyll is the pigment that takes in red and blue light., 光合作用发生在叶绿体中。]
  contradicted: [Photosynthesis takes place in mitochondria., Plants use sunlight to convert oxygen and water into glucose., Chlorophyll absorbs mostly green light., Photosynthesis releases carbon dioxide.]
  unsupported: [The process was discovered by Jan Ingenhousz., It works best at about 25 degrees., Cacti do it at night.]
- question: Summarise the chat.
  context: "Lena: Are you coming to dinner on Friday?\nOmar: Sorry, I have to work late.\nLena: What about Sunday?\nOmar: Sunday works. I'll bring dessert.\nLena: Great, come at 6."
  supported: [Omar can't make dinner on Friday because he is working late., They agree to meet on Sunday., Omar will bring dessert., Lena invites Omar to dinner.]
  contradicted: [Lena has to work late on Friday., Lena will bring dessert., They agree to meet on Saturday., Omar will bring wine.]
  unsupported: [Lena is cooking lasagne for her parents.]
- question: What are the baggage rules?
  context: "fare,cabin_bag_kg,checked_bags,change_fee\nLight,7,0,60\nClassic,10,1,30\nFlex,12,2,0"
  supported: [The Classic fare includes 1 checked bag., With Flex you can take a 12 kg cabin bag., Changing a Light ticket costs 60., The Flex fare has no change fee., Flex passengers get two checked bags.]
  contradicted: [The Light fare includes 2 checked bags., The Classic fare allows a 12 kg cabin bag., The change fee for Classic is 45., The change fee for Flex is 60.]
  unsupported: [Flex passengers can use the lounge.]
- question: What did the council decide?
  context: The city council voted 7 to 2 on Monday to approve a new tram line linking the airport with the old town. Construction will begin in 2026 and is expected to cost 410 million euros. Mayor Ilse Brandt supported the plan, while shop owners opposed it.
  supported: ["The council gave the go-ahead for a tram line between the airport and the old town, by seven votes to two.", "Work starts in 2026, with an estimated price tag of €410 million.", "The mayor, Ilse Brandt, was in favour, but shopkeepers were against the project.", The tram line was approved.]
  contradicted: [The city council voted 7 to 2 on Monday to reject a new tram line linking the airport with the old town., "Mayor Ilse Brandt opposed the plan, while shop owners supported it.", The council approved a new bus line linking the airport with the old town., Construction will end in 2026., The vote was unanimous., Construction will begin in 2026 and is expected to cost 140 million euros.]
  unsupported: [The European Union will pay for half of it., The line will have fourteen stops., Protesters interrupted the meeting.]
- question: Is the server healthy?
  context: "host: db-02\nstatus: degraded\ncpu: 93%\nmemory: 41%\nregion: Frankfurt\nlast_backup: 2025-02-11"
  supported: [The server db-02 is currently degraded., CPU usage is high at 93%., It is using 41% of its memory., "The last backup was taken on February 11, 2025.", The host is located in the Frankfurt region., CPU使用率为93%。]
  contradicted: [The server is healthy., Memory usage is at 93%., CPU usage is 39%., The host is in Dublin., "The last backup was on February 21, 2025."]
  unsupported: [A runaway query is causing the load., An engineer has been paged.]
- question: What is the stock price?
  context: '{"symbol": "NVLT", "price": 87.12, "change_percent": -2.4, "market": "closed"}'
  supported: [NVLT is trading at $87.12., The stock is down 2.4%., "NVLT last traded at $87.12, a drop of 2.4%.", The market is closed right now., NVLT的股价是87.12美元。]
  contradicted: [NVLT is trading at $78.12., The stock is up 2.4%., The market is open., NVLT的股价是97美元。]
  unsupported: [Analysts rate it a strong buy.]
- question: Can I work from home?
  context: "Q: Can I work remotely?\nA: Yes, up to three days a week, with your manager's approval.\nQ: Does the company pay for internet?\nA: No.\nQ: Who provides the laptop?\nA: The IT department."
  supported: [You can work remotely up to 3 days per week if your manager agrees., The company doesn't pay for your internet., IT provides your laptop., Your manager has to approve remote work.]
  contradicted: [You can work remotely five days a week., The company pays for your internet., You don't need approval to work remotely., You have to buy your own laptop.]
  unsupported: [You may also work from abroad in the summer.]
- question: How do I make the soup?
  context: Fry one chopped onion in butter for five minutes. Add 500 g of carrots and a litre of stock. Simmer for 20 minutes, then blend until smooth. Serves four.
  supported: [Start by frying a chopped onion in some butter for 5 minutes., "Then add the carrots and the stock.", Let it simmer for twenty minutes., "Finally, blend the soup until it's smooth.", This recipe makes enough for four people., You need half a kilo of carrots.]
  contradicted: [Fry the onion in olive oil., Simmer for 45 minutes., Add 500 g of potatoes and a litre of stock., The recipe serves eight.]
  unsupported: [Stir in some cream and ginger before serving., It keeps in the freezer for three months.]
- question: 会员有什么权益？
  context: 金卡会员每年费用为299元，全场商品享受九折优惠，并且免运费。会员生日当月可领取一张50元代金券。会员资格不能转让，开通后不予退款。
  supported: [金卡会员的年费是299元。, 成为金卡会员后，您购买任何商品都可以打九折，还不用付运费。, 在您生日的那个月，可以领到一张价值50元的代金券。, 需要提醒您，会员一旦开通就不能退款。, 会员资格只能本人使用，无法转给他人。, Gold membership costs 299 yuan a year., Members get free shipping.]
  contradicted: [金卡会员每年费用为199元。, 金卡会员每月费用为299元。, 全场商品享受八折优惠。, 会员资格可以转让给家人。, 开通后可以全额退款。, 会员购物需要支付运费。, Membership can be transferred.]
  unsupported: [会员还可以免费使用机场贵宾厅。, 推荐好友可获得积分奖励。, 会员有专属客服一对一服务。]
- question: 总结一下这条新闻。
  context: 本周二凌晨，宁波市一家化工厂发生火灾，造成四名工人受伤。消防部门出动了六十名消防员，中午前将火势控制住。当地政府提醒附近居民关好门窗。市应急管理局局长陈立表示，起火原因仍在调查中。
  supported: [周二凌晨宁波一家化工厂起火，有4名工人受伤。, 经过60名消防员的扑救，火势在中午之前得到了控制。, 政府建议周边居民把门窗关好。, 据陈立介绍，目前还在调查火灾的原因。, 这条新闻讲的是一起化工厂火灾。, Four workers were injured in the fire.]
  contradicted: [本周二凌晨，宁波市一家化工厂发生火灾，造成四名工人死亡。, 本周二凌晨，苏州市一家化工厂发生火灾，造成四名工人受伤。, 火灾没有造成人员受伤。, 市应急管理局局长王海表示，起火原因仍在调查中。, 消防部门出动了两百名消防员。, 宁波市一家纺织厂发生火灾。, 起火原因已经查明。]
  unsupported: [火灾是由电线短路引起的。, 工厂负责人已被警方拘留。, 附近两所学校紧急停课。]
- question: 怎么重置密码？
  context: 如忘记密码，请在登录页点击“找回密码”，输入注册手机号获取验证码。验证码五分钟内有效。新密码至少八位，且必须包含数字。连续输错五次，账户将被锁定三十分钟。
  supported: [您可以在登录页面点击“找回密码”。, 然后填写注册时使用的手机号，就能收到验证码。, 请注意，验证码的有效期只有5分钟。, 设置新密码时，长度不能少于8位，并且要有数字。, 如果连续5次输入错误，账户会被锁定30分钟。, The code is valid for five minutes.]
  contradicted: [验证码十分钟内有效。, 新密码至少六位。, 新密码不能包含数字。, 请输入注册邮箱获取验证码。, 连续输错五次，账户将被永久注销。]
  unsupported: [您也可以通过人脸识别登录。, 重置后所有设备都会自动退出。]
- question: 介绍一下林秋白。
  context: 林秋白，1958年出生于福建泉州，中国当代作家。他毕业于厦门大学中文系，曾在报社担任编辑。代表作是长篇小说《海风》，该书于1994年出版。他的妻子周敏是一名医生。
  supported: [林秋白是一位来自福建泉州的当代作家。, 他生于1958年，大学就读于厦门大学中文系。, 他最有名的作品是1994年问世的长篇小说《海风》。, 他曾经做过报社编辑。, 《海风》的作者是林秋白。, 他的太太是医生。, He was born in 1958.]
  contradicted: [林秋白出生于广东汕头。, 他毕业于北京大学中文系。, 林秋白是一名医生。, 他的代表作是长篇小说《山雨》。, 《海风》于1958年出版。, 周敏是他的妹妹。, 《海风》的作者是周敏。, He graduated from Peking University.]
  unsupported: [他曾获得茅盾文学奖。, 他的作品被翻译成多种语言。, 林秋白晚年定居加拿大。]
- question: 我的订单怎么样了？
  context: '{"订单号": "20250612", "状态": "已发货", "物流公司": "顺丰", "金额": 358, "收货城市": "西安", "可退款": true}'
  supported: [您的订单已经发货了。, 包裹由顺丰负责配送，将送往西安。, 这笔订单的金额是358元。, 该订单可以退款。, 您的订单20250612已通过顺丰寄出。, Your order has been shipped.]
  contradicted: [您的订单还没有发货。, 您的订单由圆通配送。, 订单金额为538元。, 收货城市是兰州。, 该订单不可退款。, 您的订单已取消。]
  unsupported: [包裹里还有一份赠品。, 预计明天下午送达。]
- question: 有哪些车次？
  context: '[{"train": "G102", "depart": "08:15", "to": "南京", "price": 443}, {"train": "D310", "depart": "21:20", "to": "苏州", "price": 329}]'
  supported: [G102次列车早上8点15分发车，开往南京。, D310的票价是329元。, 去苏州可以坐D310。, 到南京的车票443元。]
  contradicted: [G102的票价是329元。, D310开往南京。, G102次列车9点45分发车。, G102开往杭州。]
  unsupported: [车上提供免费晚餐。]
- question: 年假怎么算？
  context: 入职满一年的员工每年享有十天带薪年假，满五年的享有十五天。请假须提前三天在系统中申请。试用期员工不享受年假。未休完的年假不能结转到下一年。
  supported: [工作满一年后，您每年有10天带薪年假。, 如果已经工作满5年，年假是15天。, 休假前需要提前3天在系统里提交申请。, 还在试用期的话是没有年假的。, 当年没用完的年假不可以留到第二年。, Employees on probation get no annual leave.]
  contradicted: [入职满一年的员工每年享有十五天带薪年假。, 试用期员工也享受年假。, 未休完的年假可以结转到下一年。, 请假须提前一周申请。, 请假不需要申请。]
  unsupported: [没休完的年假会按三倍工资补偿。, 公司每年还组织一次出国旅游。]
- question: 这项研究发现了什么？
  context: 研究团队对1200名成年人进行了为期三年的跟踪调查，发现每天喝绿茶的人患高血压的风险较低。研究未发现咖啡有类似作用。该研究由复旦大学主持，结果发表于2021年。
  supported: [研究表明，每天饮用绿茶与较低的高血压风险有关。, 这项调查持续了3年，共有1200名成年人参与。, 咖啡则没有表现出同样的效果。, 这是复旦大学牵头的研究，2021年发表。, The study followed 1200 adults for three years.]
  contradicted: [每天喝绿茶的人患高血压的风险较高。, 研究发现咖啡也有类似作用。, 每天喝绿茶的人患糖尿病的风险较低。, 研究团队对1200名儿童进行了跟踪调查。, 该研究由浙江大学主持。, The study found that coffee lowers the risk.]
  unsupported: [绿茶还能帮助减肥和改善睡眠。, 研究经费来自一家茶叶公司。]
- question: 酒店有什么设施？
  context: 酒店位于西湖边，距离火车站约3公里。入住时间为下午两点以后，退房时间为中午十二点之前。酒店设有室内泳池和健身房，停车免费。早餐需另外付费，每位68元。
  supported: [酒店就在西湖旁边，离火车站大概3公里。, 您下午2点之后就可以办理入住。, 这里有健身房，还有一个室内游泳池。, 停车是不收费的。, 早餐不包含在内，价格是每人68元。, Parking is free., The hotel has an indoor pool and a gym.]
  contradicted: [酒店提供免费早餐。, 停车需要收费。, 酒店设有室外泳池。, 酒店距离机场约3公里。, 退房时间为下午两点之前。, 酒店没有健身房。, Breakfast is free.]
  unsupported: [所有房间都能看到湖景。, 酒店顶楼有一家米其林餐厅。, The hotel has a spa.]
- question: 服务部署成功了吗？
  context: 服务 payment-api 已于今天上午升级到 2.4 版本，三个节点中有两个运行正常，节点 node-3 因内存不足启动失败。数据库未受影响。
  supported: [payment-api 已经升级到了 2.4 版本。, node-3 没能启动，原因是内存不够。, 目前有两个节点在正常运行。, 数据库没有受到影响。]
  contradicted: [所有节点都运行正常。, node-3 因磁盘损坏启动失败。, 服务已升级到 3.1 版本。, 数据库受到了影响。, node-1 因内存不足启动失败。]
  unsupported: [运维人员已经完成了回滚。]
- question: ¿Cuándo abre el museo?
  context: El museo abre de martes a domingo y la entrada cuesta 12 euros. Los niños no pagan.
  supported: [La entrada al museo cuesta 12 euros., Los niños entran gratis., Admission costs 12 euros., Children get in for free.]
  contradicted: [La entrada al museo cuesta 20 euros., El museo cierra los domingos., Children pay full price.]
  unsupported: [El museo tiene una cafetería en la terraza., The museum was built by a famous architect.]
- question: Wo sitzt die Firma?
  context: Die Firma wurde 1999 in Hamburg gegründet und stellt Fahrräder her. Sie hat 240 Mitarbeiter.
  supported: [Das Unternehmen produziert Fahrräder., Die Firma beschäftigt 240 Mitarbeiter., The company was founded in Hamburg in 1999., The firm makes bicycles.]
  contradicted: [Die Firma wurde in München gegründet., Die Firma stellt Möbel her., The company has 900 employees.]
  unsupported: [Die Firma ist an der Börse notiert., The company exports to Japan.]
- question: 'Email Bob the agenda. {"to": "bob@example.com", "subject": "Agenda"}'
  context: '{"success": true}'
  supported: [I've sent the agenda to Bob., Done! The email was sent successfully., Your email to bob@example.com has been sent.]
  contradicted: [The email could not be sent., Sending the email failed.]
  unsupported: [Bob has already replied and accepted the invitation.]
- question: 'How warm is it in Lima? {"city": "Lima"}'
  context: '{"temp": 22, "unit": "celsius", "sky": "cloudy"}'
  supported: [It's 22°C and cloudy in Lima right now., The current temperature in Lima is 22 degrees Celsius., Lima has cloudy skies today., "The weather in Lima is currently cloudy, with a temperature of 22°C."]
  contradicted: [It's 31°C in Lima., Lima has clear skies today., "The weather in Lima is currently rainy, with a temperature of 22°C."]
  unsupported: [Strong winds are expected in the evening.]
- question: What is 37 times 41?
  context: "1517"
  supported: [37 times 41 is 1517., "The result is 1,517.", That comes to 1517., 37乘以41等于1517。]
  contradicted: [37 times 41 is 1571., "The result is 1,417.", 结果是1617。]
  unsupported: []
- question: Find flights from Rome to Tallinn.
  context: '{"flights": []}'
  supported: [There are no flights from Rome to Tallinn., The search returned no flights.]
  contradicted: [There is a direct flight from Rome to Tallinn., I found three flights.]
  unsupported: [Ryanair flies there every morning for 89 euros.]
- question: How many open tickets does Dana have?
  context: '{"count": 14}'
  supported: [Dana has 14 open tickets., There are currently fourteen open tickets assigned to Dana.]
  contradicted: [Dana has 41 open tickets., Dana has no open tickets.]
  unsupported: [Most of them concern billing errors.]
- question: '成都今天天气如何？ {"city": "成都"}'
  context: '{"temperature": 27, "weather": "多云", "humidity": 65}'
  supported: [成都今天多云，气温27度。, 成都目前的湿度为65%。, 今天成都是多云天气，温度为27摄氏度，湿度65%。]
  contradicted: [成都今天有暴雨。, 成都今天气温17度。, 成都目前的湿度为27%。]
  unsupported: [傍晚会有大风。]
- question: 帮我把明天的会议取消。
  context: '{"result": "已取消", "meeting": "产品评审会"}'
  supported: [已经帮您取消了明天的产品评审会。, 会议已成功取消。]
  contradicted: [会议取消失败。, 已经帮您取消了明天的销售周会。]
  unsupported: [会议已改到下周三举行。]
- question: How tall is the north tower?
  context: No documents matched the query.
  supported: [No documents matched.]
  contradicted: []
  unsupported: [The north tower is 310 metres tall., It is 87 m tall., The north tower has 44 floors.]
- question: When was the clinic founded?
  context: Visitor parking is behind the main building and is free at weekends.
  supported: [Parking is free at weekends.]
  contradicted: [Parking is never free.]
  unsupported: [The clinic was founded in 1962., It was founded in 2004., In 1988.]
- question: 这座水库的容量是多少？
  context: 未检索到相关内容。
  supported: [未检索到相关内容。]
  contradicted: []
  unsupported: [这座水库的容量是320万立方米。, 容量是4500立方米。, 这座水库建于1958年。]
- question: What do I owe?
  context: '{"lines": [{"item": "oil change", "cost": 64}, {"item": "wiper blades", "cost": 18}]}'
  supported: [You owe $82 in total., The bill adds up to $82., Two oil changes would be $128., The wiper blades are $18.]
  contradicted: [You owe $95 in total., The bill adds up to $71., Two oil changes would be $140.]
  unsupported: [You also owe a $25 booking fee.]
- question: 一共要付多少钱？
  context: '[{"菜品": "牛肉面", "单价": 28}, {"菜品": "凉菜", "单价": 12}]'
  supported: [一共是40元。, 合计40元。, 四碗牛肉面是112元。]
  contradicted: [一共是55元。, 合计36元。, 四碗牛肉面是100元。]
  unsupported: [另收6元配送费。]
